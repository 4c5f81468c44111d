"""Schemas, attachments, instructions, flags, usage and forks, on each real CLI."""

import base64
import json
import struct
import zlib

import pytest

from clivet.model import Response, Rule, Say, Subagent, Tool, Usage
from clivet_clis.codex.schemas import is_strict
from clivet_runtime import sessions
from clivet_runtime.agents import drivers
from clivet_runtime.clis import signals
from clivet_runtime.clis.attachments import Attachment
from clivet_runtime.clis.driver import Launch
from clivet_runtime.errors import UsageError
from tests.drivers.agent import Agent

STRICT = {
    "type": "object",
    "properties": {"verdict": {"type": "integer"}},
    "required": ["verdict"],
    "additionalProperties": False,
}
PDF = Attachment("paper.pdf", b"%PDF-1.4\n%%EOF\n")
FLAGS = {
    "claude": ["--max-turns", "9"],
    "codex": ["-c", "model_verbosity=high"],
    "grok": ["--debug"],
}


def png(side=64):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress((b"\0" + b"\x80" * 3 * side) * side)
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (header, pixels, b"IEND")))


def spent(agent):
    usages = agent.of(signals.Usage)
    names = ("input_tokens", "output_tokens", "cached_tokens")
    return tuple(sum(getattr(usage, name) for usage in usages) for name in names)


def last_request(lab):
    return [request for request in lab.model.requests if request.kind == "main"][-1]


def test_a_read_task_with_every_option_and_a_fork_of_it(make_lab, each_cli):
    answer = (
        Tool("StructuredOutput", {"verdict": 1}) if each_cli == "claude" else Say('{"verdict": 1}')
    )
    rules = [Rule(Response([answer], usage=Usage(100, 20, 50)), when="Judge")]
    lab = make_lab(each_cli, rules=rules)
    options = {"schema": STRICT, "instructions": "Be terse.", "flags": FLAGS[each_cli]}
    agent = Agent(lab, each_cli, tier="read", **options).open()
    files = [Attachment("shot.jpg", png()), Attachment("notes.txt", "\ufeffhéllo".encode())]
    agent.submit("Judge this.", [*files, PDF] if each_cli == "claude" else files)
    assert json.loads(agent.wait(signals.TurnEnded).text) == {"verdict": 1}
    agent.close()
    request = last_request(lab)
    body = json.dumps(request.body)
    assert "Be terse." in request.text and '<file name="notes.txt">\nhéllo\n' in request.text
    assert "image/png" in body and "iVBOR" in body
    if each_cli == "claude":
        assert base64.b64encode(PDF.data).decode() in body
        assert "StructuredOutput" in request.tools
    else:
        assert request.body["text"]["format"]["schema"] == STRICT
    assert each_cli != "codex" or request.body["text"]["verbosity"] == "high"
    assert spent(agent) == (150, 20, 50)
    assert any(usage.cost_usd for usage in agent.of(signals.Usage)) == (each_cli == "claude")

    origin = sessions.find(each_cli, agent.session, lab.env)
    kinds = [event.kind for event in origin.read().events]
    assert (kinds.count("user"), kinds[-1]) == (1, "turn_end")
    before = origin.path.read_bytes()
    lab.workspace = lab.write("elsewhere/file", "").parent
    lab.run("git", "init")
    settings = [path.read_bytes() for path in lab.home.glob(".codex/config.toml")]
    model = lab.models(each_cli)[1]
    options = {"fork": agent.session, "instructions": "Be wordy.", "model": model, "effort": "low"}
    fork = Agent(lab, each_cli, **options).open()
    assert fork.shell("touch made").status == "completed"
    fork.close()
    request = last_request(lab)
    assert "Judge this." in request.text and "Be wordy." in request.text
    assert (request.model, request.effort) == (model, "low")
    assert lab.path("made").exists()
    requests = 2 + sum(request.kind == "compaction" for request in lab.model.requests)
    assert spent(fork) == (10 * requests, 5 * requests, 0)
    assert fork.session != agent.session and origin.path.read_bytes() == before
    assert [path.read_bytes() for path in lab.home.glob(".codex/config.toml")] == settings

    again = Agent(lab, each_cli, session=fork.session, **options).open()
    again.turn("Once more.")
    again.close()
    assert "Be wordy." in last_request(lab).text and spent(again) == (10, 5, 0)


def test_a_sub_agents_tokens_count(make_lab, each_cli):
    rules = [Rule(Subagent("Help me."), when="Delegate", times=1), Rule(Say("Done."))]
    lab = make_lab(each_cli, rules=rules)
    agent = Agent(lab, each_cli).open()
    agent.submit("Delegate.")
    agent.wait(signals.Idle)
    agent.close()
    requests = sum(request.kind == "main" for request in lab.model.requests)
    assert requests >= 3 and spent(agent) == (10 * requests, 5 * requests, 0)


def test_an_image_joins_a_running_turn(make_lab, each_cli):
    lab = make_lab(each_cli)
    agent = Agent(lab, each_cli).open()
    gate = agent.hold()
    assert agent.submit("Look at this.", [Attachment("shot.png", png())])
    gate.release()
    agent.wait(signals.Idle)
    agent.close()
    assert agent.read() == ["m1", "m2"] and "iVBOR" in json.dumps(last_request(lab).body)


def check(cli, tier="read", flags="", attachments=()):
    launch = Launch(cli, None, {}, tier=tier, flags=flags.split())
    drivers.kind(cli).check(launch, attachments)


@pytest.mark.parametrize(
    ("cli", "tier", "flags"),
    [
        ("claude", "read", "--max-turns=3 --disallowedTools Read Glob --strict-mcp-config"),
        ("claude", "work", "--tools Read"),
        ("claude", "full", "--add-dir /a /b --some-new-flag"),
        ("codex", "read", "-cmodel_verbosity=low --config=web_search=disabled --disable goals"),
    ],
)
def test_flags_that_pass(cli, tier, flags):
    check(cli, tier, flags)


@pytest.mark.parametrize(
    ("cli", "tier", "flags", "why"),
    [
        ("claude", "read", "--tools Write", "loosen the read tier"),
        ("claude", "work", "--allowedTools Bash", "loosen the work tier"),
        ("claude", "work", "--betas x --settings={}", "loosen"),
        ("claude", "work", "--some-new-flag", "loosen"),
        ("claude", "work", "--max-turns", "takes a value"),
        ("claude", "work", "--max-turns 3 mcp", "takes a value"),
        ("claude", "work", "--betas=x mcp", "neither a flag"),
        ("claude", "full", "--model=opus", "use dispatch's own --model"),
        ("claude", "full", "--output-format text", "in the way"),
        ("codex", "work", "-c sandbox_workspace_write.network_access=true", "loosen"),
        ("codex", "read", "-cnotify=['sh']", "loosen"),
        ("codex", "read", "--disable hooks", "loosen"),
        ("grok", "work", "--plugin-dir .", "loosen"),
        ("grok", "read", "--always-approve", "--tier"),
    ],
)
def test_flags_that_are_refused(cli, tier, flags, why):
    with pytest.raises(UsageError, match=why):
        check(cli, tier, flags)


def test_attachments_that_are_refused():
    with pytest.raises(UsageError, match="takes no PDF"):
        check("codex", attachments=[PDF])
    for data in (b"PK\x03\x04\xff", "text".encode("utf-16-le")):
        with pytest.raises(UsageError, match="UTF-8 text"):
            check("claude", attachments=[Attachment("a", data)])


@pytest.mark.parametrize(
    ("change", "strict"),
    [
        ({}, True),
        ({"properties": {"verdict": {"type": "array", "items": STRICT}}}, True),
        ({"required": []}, False),
        ({"additionalProperties": True}, False),
        ({"type": "array"}, False),
        ({"properties": {"verdict": {"type": ["object", "null"]}}}, False),
        ({"properties": {"verdict": {"oneOf": [STRICT]}}}, False),
        ({"properties": {"verdict": True}}, False),
    ],
)
def test_only_a_strict_schema_goes_to_codexs_api(change, strict):
    assert is_strict(STRICT | change) == strict
