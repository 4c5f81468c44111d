"""A message that the user's own hook keeps from the model, as a scanner for secrets would."""

import sys
from pathlib import Path

import pytest

from clivet.model import Rule, Say
from clivet_clis.claude.stream import Stream
from clivet_runtime.agents.turns import Turns
from clivet_runtime.clis.signals import MessageRead, MessageRefused

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the hook is a shell script")

PATIENCE = 60
SETTINGS = {
    "claude": "~/.claude/settings.json",
    "codex": "~/.codex/hooks.json",
    "grok": "~/.grok/hooks/scan.json",
}
VERDICTS = {
    "exit": "echo 'no secrets' >&2; exit 2",
    "stop": """echo '{"continue": false, "stopReason": "no secrets"}'""",
}


def scanned(make_lab, cli, verdict="exit"):
    lab = make_lab(cli, rules=[Rule(Say("got it"), when="harmless")])
    script = lab.write("scan", f"#!/bin/sh\nif grep -q SECRET; then {VERDICTS[verdict]}; fi\n")
    hook = {"type": "command", "command": str(script)}
    lab.write(SETTINGS[cli], {"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}})
    lab.trust_hooks()
    return lab, lab.start_daemon()


def handed_back(items):
    refused = [item["data"] for item in items if item["kind"] == "refused"]
    assert all("no secrets" in each["cause"] for each in refused)
    return [Path(each["path"]).read_text(encoding="utf-8") for each in refused]


@pytest.mark.parametrize(
    ("cli", "verdict"),
    [*((cli, "exit") for cli in SETTINGS), ("claude", "stop"), ("codex", "stop")],
)
def test_a_blocked_prompt_fails_its_turn_comes_back_and_sinks_nothing_else(make_lab, cli, verdict):
    _, client = scanned(make_lab, cli, verdict)
    id = client.spawn(cli, "a SECRET", tier="full")["id"]
    status = client.settle(id, PATIENCE)
    assert (status["state"], "no secrets" in str(status["error"])) == ("failed", True)
    assert handed_back(client.inbox()["items"]) == ["a SECRET"]

    client.send(id, "harmless")
    assert client.settle(id, PATIENCE)["state"] == "idle"
    assert client.result(id)["body"] == "got it"


# Grok shows an interjection to no hook.
@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_of_several_steers_only_the_blocked_one_comes_back(make_lab, cli):
    lab, client = scanned(make_lab, cli)
    gate = lab.gate("work")
    id = client.spawn(cli, f"Please run `{gate.command}`.", tier="full")["id"]
    gate.reach(PATIENCE)
    for text in ("harmless", "a SECRET", "harmless too"):
        client.send(id, text, accept_within=PATIENCE)
    gate.release(PATIENCE)
    client.settle(id, PATIENCE)
    batch = client.inbox()
    assert handed_back(batch["items"]) == ["a SECRET"]
    assert "got it" in batch["text"]
    assert client.gc() == [id]


@pytest.mark.parametrize(
    "notice",
    [
        "UserPromptSubmit operation blocked by hook:\nno secrets\n\n\nOriginal prompt: a SECRET",
        "Operation stopped by hook: no secrets",
    ],
)
def test_a_block_that_claude_tells_only_in_words_is_seen_too(notice):
    heard = []
    stream = Stream(Turns(heard.append, read_only=False), "session", "default", lambda: None)
    stream.expect("uuid", "message")
    stream.feed({"type": "command_lifecycle", "command_uuid": "uuid", "state": "started"})
    told = {"subtype": "informational", "content": notice, "prevent_continuation": True}
    stream.feed({"type": "system", **told})
    stream.feed({"type": "result", "subtype": "success", "is_error": False})
    fates = [signal for signal in heard if isinstance(signal, MessageRead | MessageRefused)]
    assert fates == [MessageRefused("message", "a hook blocked the message: no secrets")]
