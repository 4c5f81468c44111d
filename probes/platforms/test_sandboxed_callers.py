"""What `dispatch` can do from inside each CLI's own command sandbox."""

import json
import shlex
import sys

import pytest

from clivet_runtime.client import Client
from clivet_runtime.system import ipc

KNOCK = """
import errno, os, socket, sys
try:
    os.chdir(os.path.dirname(sys.argv[1]))  # The whole path may be too long for a socket.
    socket.socket(socket.AF_UNIX).connect(os.path.basename(sys.argv[1]))
    print("answer: connected")
except OSError as error:
    print("answer:", errno.errorcode[error.errno])
"""

START = "dispatch status; dispatch daemon status"


def output_of(cli, command):
    cli.run(command, allow=True)
    return [event.text for event in cli.log().events if event.kind == "tool_result"][-1]


def knock(lab, cli):
    lab.start_daemon()
    lab.write("knock.py", KNOCK)
    address = ipc.address(lab.env["DISPATCH_HOME"])
    return output_of(cli, shlex.join([sys.executable, "-IS", "knock.py", address]))


def sandboxed_claude(raw, enabled=True, sockets=False, env=None):
    sandbox = {
        "enabled": enabled,
        "failIfUnavailable": enabled,
        "network": {"allowAllUnixSockets": sockets},
    }
    return raw("--settings", json.dumps({"sandbox": sandbox}), env=env)


@pytest.fixture
def daemon_in(lab):
    """A client for a data directory of the probe's choice, whose daemon ends with the probe."""
    clients = []

    def client(folder):
        clients.append(Client(env=lab.env | {"DISPATCH_HOME": str(lab.path(folder))}, start=False))
        return clients[-1]

    yield client
    for each in clients:
        each.daemon_stop(force=True)


@pytest.mark.claim(
    "codex-sandbox-no-socket",
    "The read-only and workspace sandboxes refuse the daemon's socket with EPERM.",
    clis=["codex"],
    topic="identity",
    needs=["linux", "bwrap"],
    matrix={"sandbox": ["read-only", "workspace-write"]},
    controls=[{"set": {"confined": False}, "breaks": "refused"}],
)
def test_codex_no_socket(lab, raw, check, sandbox="read-only", confined=True):
    said = knock(lab, raw(sandbox=sandbox) if confined else raw())
    check.given("answer:" in said, f"the command ran: {said}")
    check("refused", "answer: EPERM" in said, f"wanted EPERM: {said}")


@pytest.mark.claim(
    "claude-sandbox-no-socket",
    "The default sandbox refuses the daemon's socket with EPERM.",
    clis=["claude"],
    topic="identity",
    needs=["linux", "bwrap", "socat"],
    controls=[{"set": {"sockets": True}, "breaks": "refused"}],
)
def test_claude_no_socket(lab, raw, check, sockets=False):
    said = knock(lab, sandboxed_claude(raw, sockets=sockets))
    check.given("answer:" in said, f"the command ran: {said}")
    check("refused", "answer: EPERM" in said, f"wanted EPERM: {said}")


@pytest.mark.claim(
    "claude-sandbox-daemon",
    "With Unix sockets allowed and the data directory in the workspace, a daemon starts inside "
    "the sandbox and dies with the command.",
    clis=["claude"],
    topic="identity",
    needs=["linux", "bwrap", "socat"],
    controls=[{"set": {"enabled": False}, "breaks": "died"}],
)
def test_claude_daemon(raw, daemon_in, check, enabled=True):
    client = daemon_in("data")
    said = output_of(sandboxed_claude(raw, enabled, sockets=True, env=client.env), START)
    check("started", ", pid " in said, f"no daemon answered the command: {said}")
    check("died", client.daemon_status() is None, "the daemon outlived the command")


@pytest.mark.claim(
    "macos-sandbox-daemon",
    "The first call from the command sandbox starts a daemon.",
    limits="Unix sockets are allowed, and the data directory is in the workspace.",
    clis=["claude"],
    topic="identity",
    needs=["macos"],
    controls=[{"set": {"folder": "~/data"}, "breaks": "started"}],
)
def test_macos_daemon(raw, daemon_in, check, folder="data"):
    said = output_of(sandboxed_claude(raw, sockets=True, env=daemon_in(folder).env), START)
    check("started", ", pid " in said, f"no daemon answered the command: {said}")


@pytest.mark.claim(
    "grok-sandbox-connects",
    "A sandboxed command can connect to the daemon, but its spawn is refused.",
    limits="This is the workspace profile. For the other, see grok-read-only-connects.",
    clis=["grok"],
    topic="identity",
    needs=["linux", "bwrap"],
    controls=[{"set": {"profile": "off"}, "breaks": "refused"}],
)
def test_grok_connects(lab, raw, check, profile="workspace"):
    client = lab.start_daemon()
    grok = raw("--sandbox", profile, "agent")
    said = output_of(grok, "dispatch daemon status; dispatch spawn grok Hello.")
    check("connected", ", pid " in said, f"no daemon answered the command: {said}")
    tasks = client.tasks(everyone=True)["tasks"]
    check("refused", not tasks and "sandbox" in said, f"wanted a refusal and no task: {said}")


@pytest.mark.claim(
    "grok-read-only-connects",
    "A command in the read-only sandbox can connect to the daemon.",
    clis=["grok"],
    topic="identity",
    needs=["linux", "bwrap"],
    known=[{"cli": "grok", "fails": ["connected"], "why": "That profile refuses the socket."}],
)
def test_grok_read_only(lab, raw, check):
    said = knock(lab, raw("--sandbox", "read-only", "agent"))
    check.given("answer:" in said, f"the command ran: {said}")
    check("connected", "answer: connected" in said, f"wanted a connection: {said}")


@pytest.mark.claim(
    "grok-sandbox-daemon",
    "A daemon starts in the sandbox only if its data directory is in the workspace. It then "
    "outlives Grok and accepts `gc` from there.",
    clis=["grok"],
    topic="identity",
    needs=["linux", "bwrap"],
    controls=[{"set": {"profile": "off"}, "breaks": "not-outside"}],
)
def test_grok_daemon(lab, daemon_in, check, profile="workspace"):
    def run(command, client):
        # Not through `raw`, whose clean-up would end the daemon along with Grok.
        flags = ["--sandbox", profile, "--always-approve", "-p", f"Please run `{command}`."]
        done = lab.run(lab.executable("grok"), *flags, env=client.env)
        check.given(done.returncode == 0, f"Grok ran its turn: {done.stderr}")

    outside, inside = daemon_in("~/data"), daemon_in("data")
    run("dispatch status; echo tried > outside.txt", outside)
    check.given(lab.path("outside.txt").exists(), "the command ran")
    check("not-outside", outside.daemon_status() is None, "a daemon started in the home")
    run("dispatch gc > gc.txt 2>&1 && echo accepted >> gc.txt", inside)
    check("outlives", inside.daemon_status(), "no daemon was left after Grok had exited")
    said = lab.path("gc.txt").read_text(encoding="utf-8")
    check("accepts-gc", said.endswith("accepted\n"), f"gc failed: {said}")
