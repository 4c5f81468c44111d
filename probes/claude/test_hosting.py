"""The ways in which Claude Code cannot be woken, which the guide steers around."""

import json
import secrets
import socket
from contextlib import suppress

import pytest

from clivet.model import Rule, Say, Shell, Tool
from clivet.terminal.session import Terminal

TERMINAL = {"clis": ["claude"], "topic": "hosts", "via": "terminal", "needs": ["linux"]}
TEAMS = {"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1"}
# No event says that nothing is going to happen. The controls are woken in a fraction of this.
WATCH_SECS = 2


@pytest.mark.claim(
    "claude-teammate-sleeps",
    "An idle team-mate is woken by neither a background command nor a monitor; a foreground "
    "`wait` works.",
    limits="A gate stands in for `dispatch wait`, and the team-mate is watched for 2 s. "
    "A version that offers no monitor is tried without one.",
    controls=[{"set": {"team": False}, "breaks": "asleep"}],
    **TERMINAL,
)
def test_teammate(lab, check, deadline, team=True):
    foreground, job, lines = map(lab.gate, ("foreground", "job", "lines"))
    agent = {"name": "mate", "team_name": "lab"} if team else {"run_in_background": True}
    monitor = {"command": lines.command, "description": "Lines", "timeout_ms": 60_000}

    def mates(request):
        return request.parent is not None

    def can_monitor(request):
        return mates(request) and "Monitor" in request.tools

    lab.model.rules += [
        Rule(
            Tool("Agent", {"prompt": "Step one.", "description": "Work", **agent}), when="Recruit"
        ),
        Rule(Shell(f"{foreground.command}; echo Step two."), when="Step one", applies=mates),
        Rule(Shell(job.command, background=True), when="Step two", applies=mates),
        Rule(Tool("Monitor", monitor), when="running in background", applies=can_monitor),
        Rule(Say("Noted.")),
    ]
    with Terminal(lab, "claude", deadline, env=TEAMS if team else None) as lead:
        lead.open().submit("Recruit.")
        foreground.release(deadline.left())
        (mate,) = lead.until(lambda: lead.log.session().children(), "the team-mate's log")
        lead.until(lambda: mate.read().settled, "the team-mate to go idle")
        results = [event.text for event in mate.read().events if event.kind == "tool_result"]
        check("foreground", "Step two" in results[0], f"its first call gave {results[0]}")
        started = [job, lines] if any(map(can_monitor, lab.model.requests)) else [job]
        passed = [gate.release(deadline.left()) for gate in started]
        check.given(all(passed), "its commands outlived its turn")
        woken = False
        with deadline.within(WATCH_SECS if team else None), suppress(TimeoutError):
            woken = deadline.until(lambda: mate.read().turns > 1, "another turn")
        check("asleep", not woken, "it began another turn")


@pytest.mark.claim(
    "claude-no-socket-push",
    "The cross-session socket asks for approval of an outside message, and gives no receipt.",
    limits="The session bypasses permissions, and the sender gives no address to reply to.",
    controls=[{"set": {"inbound": "accept"}, "breaks": "held"}],
    **TERMINAL,
)
def test_socket(lab, check, deadline, inbound=None):
    word = secrets.token_hex(4)
    if inbound:
        lab.write("~/.claude/settings.json", {"crossSessionInbound": inbound})

    def heard():
        return any(word in request.text for request in lab.model.requests)

    with Terminal(lab, "claude", deadline) as host, socket.socket(socket.AF_UNIX) as sender:
        host.open().submit("Please run `printenv CLAUDE_CODE_MESSAGING_SOCKET > socket.txt`")
        host.settle()
        sender.settimeout(deadline.left())
        sender.connect(lab.path("socket.txt").read_text("utf-8").strip())
        message = {"type": "user", "message": {"role": "user", "content": f"News: {word}"}}
        sender.sendall(json.dumps(message).encode() + b"\n")
        sender.shutdown(socket.SHUT_WR)
        receipt = sender.recv(1024)
        check("no-receipt", not receipt, f"the socket answered {receipt!r}")
        # The screen only says when to look. The model server is the witness.
        host.until(lambda: heard() or "Deliver this message" in host.screen(), "the message")
        check("held", not heard(), "the model got the message with nobody asked")
