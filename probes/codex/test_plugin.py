"""The plugin that dispatch ships for Codex, from installation to clean-up."""

import contextlib
import re
import secrets
import shutil
import time

import pytest

from clivet.model import Hold, Rule, Say
from clivet.terminal.console import Console

CODEX = {"clis": ["codex"], "topic": "skill-and-plugin"}
CONFIG = "~/.codex/config.toml"
PLUGIN = "dispatch@clivet"
REMINDER = "[dispatch]"
BEFORE_CONTENT_TRUST = {
    "cli": "codex",
    "versions": "<0.164.0",
    "why": "Trust covers only the hook's declaration, and not the plugin's files, before 0.164.0.",
}


@pytest.fixture
def marketplace(lab):
    """A copy of the bundled one, in a home that takes plugins."""
    trust = {str(lab.workspace): {"trust_level": "trusted"}}
    lab.write(CONFIG, {"features": {"plugins": True}, "projects": trust})
    bundled = lab.run("dispatch", "plugin", "path", check=True).stdout.strip()
    return shutil.copytree(bundled, lab.root / "marketplace")


def install(lab, marketplace):
    lab.run("codex", "plugin", "marketplace", "add", marketplace, check=True)
    lab.run("codex", "plugin", "add", PLUGIN, check=True)


def listed_hook(lab, codex):
    (hook,) = codex.call("hooks/list", cwds=[str(lab.workspace)])["data"][0]["hooks"]
    return hook


def trust(lab, raw):
    """As the terminal does when the user says yes."""
    with contextlib.closing(raw.start()) as codex:
        hook = listed_hook(lab, codex)
        value = {hook["key"]: {"trusted_hash": hook["currentHash"]}}
        edit = {"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": value}
        codex.call("config/batchWrite", edits=[edit], reloadUserConfig=True)
        assert listed_hook(lab, codex)["trustStatus"] == "trusted"


@pytest.mark.claim(
    "codex-hook-reminds",
    "An after-tool hook adds the reminder to the turn by a tool hidden from the model. "
    "With no tool call, the doorbell follows.",
    via="dispatch",
    timeout=60,
    controls=[{"set": {"trusted": False}, "breaks": "reminded"}],
    **CODEX,
)
def test_hook(lab, raw, marketplace, check, deadline, trusted=True):
    install(lab, marketplace)
    if trusted:
        trust(lab, raw)
    child = lab.gate("child")
    lab.write("brief.md", f"Please run `{child.command}`")
    lab.model.rules += [
        Rule(Hold("thinking", Say("Thought.")), when="Ponder"),
        Rule(Say("Noted."), when=r"\[dispatch\]"),
    ]
    lab.start_daemon()
    # For a model that it does not know, Codex lists each MCP tool that the model may call.
    lab.add_mcp("lab", lab.mcp_stub("lab", [{"name": "visible"}]))
    host = raw(model="unlisted")
    for _ in ("the plugin's server", "the stub"):
        host.wait("mcpServer/startupStatus/updated", contains='"ready"')

    host.run("dispatch spawn codex --name kid Hello. > /dev/null; dispatch wait > /dev/null")
    own = [request for request in lab.model.requests if request.session == host.session]
    check("reminded", REMINDER in own[1].text, "the request after the tool call has no reminder")
    check.given(any("visible" in tool for tool in own[0].tools), "MCP tools are listed")
    offered = [tool for request in own for tool in request.tools if "remind" in tool]
    check("hidden", not offered, f"the model was offered {offered}")

    host.run("dispatch inbox; dispatch send kid --tier full -f brief.md")
    host.prompt("Ponder.")
    lab.gate("thinking").reach(deadline.left())
    child.release(deadline.left())
    deadline.until(lambda: host.call("thread/queue/list", threadId=host.session)["data"], "a bell")
    host.release("thinking")
    deadline.until(lambda: host.heard("turn 2. Run `dispatch inbox`"), "the reminder")
    rung = [e for e in host.log(4).events if e.kind == "user" and "finished turn 2" in e.text]
    check("doorbell", len(rung) == 1, f"{len(rung)} reminders opened a turn")


@pytest.mark.claim(
    "plugin-leftovers",
    "Uninstalling leaves trust records, a content baseline and an empty cache. "
    "Clean-up removes them, and the rest of the configuration is as it was.",
    via="dispatch",
    controls=[{"set": {"action": "path"}, "breaks": "restored"}],
    known=[BEFORE_CONTENT_TRUST | {"fails": ["baseline-left"]}],
    **CODEX,
)
def test_leftovers(lab, raw, marketplace, check, action="cleanup"):
    config, note = lab.path(CONFIG), f"# {secrets.token_hex(4)}"
    before = f"{note}\n{config.read_text('utf-8')}\n{note}\n[history]\nmax_bytes  = 9_000 {note}\n"
    config.write_text(before, "utf-8")

    def leftovers():
        patterns = (".hook-trust/*", "plugins/cache/clivet")
        return [found.parent.name for each in patterns for found in config.parent.glob(each)]

    lab.run("dispatch", "skill", "install", "all", check=True)
    install(lab, marketplace)
    trust(lab, raw)
    installed = config.read_text("utf-8")
    lab.run("dispatch", "plugin", action, check=True)
    check("spared", config.read_text("utf-8") == installed, "an installed plugin lost its trust")

    lab.run("codex", "plugin", "remove", PLUGIN, check=True)
    lab.run("codex", "plugin", "marketplace", "remove", "clivet", check=True)
    check("trust-left", PLUGIN in config.read_text("utf-8"), "Codex removed the trust record")
    check("baseline-left", ".hook-trust" in leftovers(), "there is no content baseline")
    check("cache-left", "cache" in leftovers(), "Codex removed the cache folder")

    lab.run("dispatch", "plugin", action, check=True)
    changed = set(config.read_text("utf-8").splitlines()) ^ set(before.splitlines())
    check("restored", config.read_text("utf-8") == before, f"these lines differ: {changed}")
    check("removed", not leftovers(), f"something is left in {leftovers()}")


@pytest.mark.claim(
    "plugin-retrust",
    "The terminal asks about a new hook, and any changed file of the plugin needs trust again.",
    via="terminal",
    needs=["linux"],
    controls=[{"set": {"change": False}, "breaks": "again"}],
    known=[BEFORE_CONTENT_TRUST | {"fails": ["again"]}],
    **CODEX,
)
def test_retrust(lab, raw, marketplace, check, deadline, change=True):
    install(lab, marketplace)
    codex = raw.start()
    check.given(listed_hook(lab, codex)["trustStatus"] == "untrusted", "the hook starts untrusted")
    argv = [str(lab.executable("codex")), "Hello."]
    with contextlib.closing(Console(argv, lab.workspace, lab.env)) as console:
        deadline.until(lambda: "Trust all" in console.screen() or lab.model.requests, "a question")
        held = not lab.model.requests
        # The dialog discards keys that come just as it opens.
        while deadline.left() and "Trust all" in (screen := console.screen()):
            console.write("\r" if re.search(r"(?m)^\S 2\. Trust all", screen) else "2")
            time.sleep(0.2)
        lab.model.wait_for(lambda request: request.kind == "main", deadline.left())
    status = listed_hook(lab, raw.start())["trustStatus"]
    check("asks", held and status == "trusted", f"after the answer the hook is {status}")

    if change:
        (marketplace / "plugins/dispatch/NOTES.md").write_text("Not a hook.", "utf-8")
    lab.run("codex", "plugin", "add", PLUGIN, check=True)
    status = listed_hook(lab, raw.start())["trustStatus"]
    check("again", status != "trusted", "the changed plugin is still trusted")
