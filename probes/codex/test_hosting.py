"""Codex as a host that an app-server client drives, as the desktop app and the IDE extension do."""

import secrets
import time

import pytest

from clivet import clis
from clivet.model import Rule, Shell
from clivet_runtime import sessions

CODEX = {"clis": ["codex"], "topic": "hosts"}
REMINDER = "[dispatch]"


def said(log, kind, text):
    """The turns in which the log has the text."""
    events = clis.dialect("codex").without_scripts(log.events)
    return [event.turn for event in events if event.kind == kind and text in event.text]


@pytest.mark.claim(
    "codex-source-vscode",
    "A session made by an app-server client has the source `vscode`.",
    controls=[{"set": {"by_exec": True}, "breaks": "vscode"}],
    **CODEX,
)
def test_source(lab, raw, check, by_exec=False):
    if by_exec:
        lab.run("codex", "exec", "Hello.", check=True)
    else:
        raw().turn("Hello.")
    (session,) = sessions.home("codex", lab.env).sessions()
    header = next(record for _, record in session.records())
    source = header["payload"]["source"]
    check("vscode", source == "vscode", f"the log's source is {source}")


@pytest.mark.claim(
    "codex-background-no-wake",
    "A background command that ends does not wake the host.",
    limits="The host is watched until a second after Codex has reported the command's end.",
    controls=[{"set": {"ring": True}, "breaks": "asleep"}],
    **CODEX,
)
def test_background(lab, raw, check, ring=False):
    gate = lab.gate("job")
    lab.model.rules.append(Rule(Shell(gate.command, background=True), when="Start the job"))
    host = raw()
    host.turn("Start the job.")
    check.given(gate.release(), "the command outlived the turn")
    host.wait("item/completed/commandExecution")
    if ring:
        host.submit("thread/queue/add", "Wake up.")
        host.log(2)
    else:
        time.sleep(1)  # No event says that nothing is going to happen.
    turns = host.log().turns
    check("asleep", turns == 1, f"the log has {turns} turns")


@pytest.mark.claim(
    "codex-queue-poll",
    "The queue is checked about every 10 s, and waits for a running turn to end.",
    needs=["slow"],
    timeout=90,
    controls=[{"set": {"outside": False}, "breaks": "polled"}],
    **CODEX,
)
def test_queue(lab, raw, check, outside=True):
    host = raw()
    other = raw.start() if outside else host
    other.session = host.session
    host.turn("Hello.")
    # The first message finds the moment of a check, and the second the time to the next.
    other.submit("thread/queue/add", "First.")
    host.finish()
    since = time.monotonic()
    other.submit("thread/queue/add", "Second.")
    host.finish()
    gap = time.monotonic() - since
    check("polled", 5 < gap < 20, f"the next message was taken after {gap:.0f} s")

    host.hold()
    other.submit("thread/queue/add", "Third.")
    time.sleep(12)
    host.release()
    turns = said(host.log(5), "user", "Third.")
    check("waits", turns == [5], f"queued during turn 4, the message is in turns {turns}")


@pytest.mark.claim(
    "codex-doorbell",
    "A queued reminder opens a turn in an idle host, and is withdrawn if the host collects first.",
    via="dispatch",
    timeout=60,
    controls=[{"set": {"collect": "true"}, "breaks": "withdrawn"}],
    **CODEX,
)
def test_doorbell(lab, raw, check, deadline, collect="dispatch inbox"):
    word, busy, child = secrets.token_hex(4), lab.gate("busy"), lab.gate("child")
    lab.write("brief.md", f"Please run `{child.command}; echo {word}`")
    lab.model.rules.append(Rule(Shell("dispatch inbox"), when=r"\[dispatch\].*turn 2"))
    lab.start_daemon()
    host = raw()

    def queue():
        return host.call("thread/queue/list", threadId=host.session)["data"]

    spawn = "dispatch spawn codex --name kid --tier full Hello."
    host.prompt(f"Please run `{spawn}; {busy.command}; {collect}`")
    deadline.until(queue, "a reminder to be queued")
    host.release("busy")
    host.run("dispatch send kid -f brief.md")
    reminded = said(host.log(2), "user", REMINDER)
    check("withdrawn", not (reminded or queue()), f"the host was reminded in turns {reminded}")

    child.release(deadline.left())
    log = host.log(3)
    check("woken", said(log, "user", REMINDER) == [3], "no reminder opened turn 3")
    check("collected", said(log, "tool_result", word) == [3], "turn 3 has no result, or two")
