"""Which settings a CLI reads at a cold start, and when it is ready for its first prompt."""

import json
import shutil
import stat

import pytest

from clivet.terminal.ready import PORT_VARIABLE
from clivet.terminal.session import Terminal

SHARED = "~/.claude/settings.json"
SANDBOX = ["linux", "bwrap"]
WITH_START_HOOK = ["claude", "grok"]


def shell_sees(terminal, *variables):
    words = " ".join(f"{name}=${name}" for name in variables)
    terminal.submit(f"Please run `echo {words}`.")
    terminal.settle()
    results = [event.text for event in terminal.log.read().events if event.kind == "tool_result"]
    return dict(word.split("=") for word in results[-1].split())


def change_env(path, **values):
    settings = json.loads(path.read_bytes())
    env = settings.get("env", {}) | values
    settings["env"] = {name: value for name, value in env.items() if value is not None}
    path.write_text(json.dumps(settings), encoding="utf-8")


@pytest.mark.claim(
    "isolated-config-blind",
    "With its own CLAUDE_CONFIG_DIR, Claude sees neither the shared settings' env nor their hooks.",
    clis=["claude"],
    via="terminal",
    controls=[{"set": {"isolated": False}, "breaks": "no-env"}],
)
def test_isolated_config_blind(lab, check, deadline, isolated=True):
    own = shutil.copytree(lab.path("~/.claude"), lab.path("~/own"))
    shutil.copy(lab.path("~/.claude.json"), own)
    hook = {"hooks": [{"type": "command", "command": "touch hooked"}]}
    lab.write(SHARED, {"env": {"SHARED": "yes"}, "hooks": {"UserPromptSubmit": [hook]}})
    env = {"CLAUDE_CONFIG_DIR": str(own)} if isolated else {}
    with Terminal(lab, "claude", deadline, env=env) as terminal:
        seen = shell_sees(terminal.open(), "SHARED")
    check("no-env", seen == {"SHARED": ""}, f"wanted SHARED unset; the shell saw {seen}")
    check("no-hook", not lab.path("hooked").exists(), "the shared settings' hook ran")


@pytest.mark.claim(
    "config-env-sync",
    "Each cold start puts the shared env and our hooks into the settings file that Claude really "
    "reads, with mode 0600.",
    clis=["claude"],
    via="terminal",
    needs=SANDBOX,
    controls=[{"set": {"cold": False}, "breaks": "env"}],
)
def test_config_env_sync(lab, check, deadline, cold=True):
    change_env(lab.path(SHARED), PROVIDER="old")
    with Terminal(lab, "claude", deadline, sandbox=True) as terminal:
        first = shell_sees(terminal.open(), "PROVIDER")
        check.given(first == {"PROVIDER": "old"}, "the first start saw the old value")
        change_env(lab.path(SHARED), PROVIDER="new")
        if cold:
            terminal.close()
        seen = shell_sees(terminal.open(), "PROVIDER")
        check("env", seen == {"PROVIDER": "new"}, f"wanted the new value; the shell saw {seen}")
        check("hook", terminal.ready_by == "hook", f"it was ready by {terminal.ready_by}")
        mode = stat.S_IMODE(terminal.launcher.sandbox.kept(lab.path(SHARED)).stat().st_mode)
        check("private", mode == 0o600, f"the file has mode {mode:o}")


@pytest.mark.claim(
    "config-env-delete",
    "A key deleted from the shared settings is gone after the next cold start; "
    "local-only keys stay.",
    clis=["claude"],
    via="terminal",
    needs=SANDBOX,
    controls=[{"set": {"value": "still-there"}, "breaks": "gone"}],
)
def test_config_env_delete(lab, check, deadline, value=None):
    change_env(lab.path(SHARED), DROPPED="old")
    with Terminal(lab, "claude", deadline, sandbox=True) as terminal:
        first = shell_sees(terminal.open(), "DROPPED")
        check.given(first == {"DROPPED": "old"}, "the first start saw the key")
        terminal.close()
        change_env(terminal.launcher.sandbox.kept(lab.path(SHARED)), LOCAL="mine")
        change_env(lab.path(SHARED), DROPPED=value)
        seen = shell_sees(terminal.open(), "DROPPED", "LOCAL")
    check("gone", seen["DROPPED"] == "", f"wanted DROPPED unset; the shell saw {seen}")
    check("local", seen["LOCAL"] == "mine", f"wanted LOCAL=mine; the shell saw {seen}")


@pytest.mark.claim(
    "ready-gate",
    "The first prompt is held until the SessionStart hook calls back, then sent with no long wait.",
    clis=WITH_START_HOOK,
    via="terminal",
    limits="The hook is held for 1.2 s. It can fire before the input box exists and so lose an "
    "Enter, a race that no run can choose to lose, so clivet waits for the box too.",
    controls=[{"set": {"armed": False}, "breaks": "held"}],
)
def test_ready_gate(lab, build, check, deadline, armed=True):
    stop = lab.gate("hook")
    with Terminal(lab, build.cli, deadline, env={} if armed else {PORT_VARIABLE: ""}) as terminal:
        gate = terminal.launcher.gate
        gate.command = f"{stop.command} >/dev/null; {gate.command}"
        terminal.start()
        stop.reach(deadline.left())
        terminal.await_box()
        try:
            with deadline.within(1.2 if armed else None):
                terminal.await_ready()
        except TimeoutError:
            pass
        check("held", terminal.ready_by is None, f"it was ready by {terminal.ready_by}")
        stop.release(deadline.left())
        terminal.await_ready()
        check("by-hook", terminal.ready_by == "hook", f"it was ready by {terminal.ready_by}")
        check("sent", terminal.submit("Hello.").confirmed, "the log does not have the prompt once")
        terminal.settle()


@pytest.mark.claim(
    "ready-port-injected",
    "The start hook calls back through an injected loopback port when dispatch's files are hidden.",
    clis=["claude"],
    via="terminal",
    needs=SANDBOX,
    controls=[{"set": {"injected": False}, "breaks": "called"}],
)
def test_ready_port_injected(lab, check, deadline, injected=True):
    registry = lab.write("~/.dispatch/registry", "")
    env = {"DISPATCH_HOME": str(registry.parent)} | ({} if injected else {PORT_VARIABLE: ""})
    with Terminal(lab, "claude", deadline, env=env, sandbox=True) as terminal:
        terminal.open()
        check("called", terminal.ready_by == "hook", f"it was ready by {terminal.ready_by}")
        terminal.submit(f"Please run `test -e {registry} || echo registry=hidden`.")
        terminal.settle()
        said = [event.text for event in terminal.log.read().events if event.kind == "tool_result"]
        check.given(said == ["registry=hidden"], "dispatch's files were hidden")


@pytest.mark.claim(
    "preflight-falls-back",
    "If the hook, port or token is missing, the gate is not armed, and the prompt's pattern and a "
    "quiet screen decide.",
    clis=["claude"],
    via="terminal",
    controls=[{"set": {"faults": ["nothing"]}, "breaks": "not-armed"}],
)
def test_preflight_falls_back(lab, check, deadline, faults=("port", "token", "hook")):
    for fault in faults:
        env = {PORT_VARIABLE: ""} if fault == "port" else {}
        with Terminal(lab, "claude", deadline, env=env) as terminal:
            gate = terminal.launcher.gate
            if fault == "token":
                gate.token_file.mkdir(parents=True)
            if fault == "hook":
                gate.install = lambda settings: None
                gate.command += " --not-installed"
            why = terminal.open().unarmed
            check("not-armed", why and fault in why, f"with no {fault}, the preflight said {why}")
            sent = terminal.submit(f"No {fault}.").confirmed
            check("sent", sent, f"with no {fault}, the log does not have the prompt once")
            terminal.settle()
