"""A real Codex is the host. Its tasks are puppets, and the daemon can die at a chosen line."""

import contextlib
import sys

import pytest

from clivet.deadline import Deadline
from clivet.probe import Starter
from clivet_clis.codex.lab.shared_server import SharedServer
from clivet_clis.codex.protocol import user_input
from clivet_runtime import sessions
from clivet_runtime.client import Client
from clivet_runtime.connection import NotRunning
from clivet_runtime.daemon.store import Store
from tests.daemon.rig import PATIENCE

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs gates and a Unix socket")

QUICK = """
from clivet_runtime.hosts import notifiers
notifiers.Notifiers.__init__.__defaults__ = (notifiers.Pace(0.02, 0.05, 0.1, 60),)
"""
DIE = """
import os
from clivet_clis.codex.host_notifier import ThreadNotifier
save = ThreadNotifier._save
def dying_save(self, **changes):
    if push := changes.get("push"):
        point = "acknowledged" if push["turn"] else "saved"
        if POINT == "sent" and point == "acknowledged":
            os._exit(9)
    save(self, **changes)
    if push and point == POINT:
        os._exit(9)
ThreadNotifier._save = dying_save
"""
NEVER = QUICK.replace("0.02", "3600")


class Host:
    def __init__(self, lab, rig):
        self.lab, self.rig, self.deadline = lab, rig, Deadline(PATIENCE)

    def use(self, thread):
        self.thread = thread
        codex = {"DISPATCH_CODEX_PATH": str(self.lab.executable("codex"))}
        env = self.lab.env | self.rig.env | codex | {"HOME": str(self.lab.home)}
        self.client = Client(env=env, cwd=self.rig.root, caller=f"codex:{thread}", start=False)

    def spawn(self, text):
        """Returns the receipt, unless the daemon dies too soon to give one."""
        with contextlib.suppress(NotRunning):
            return self.client.spawn("claude", text)

    def log(self):
        session = sessions.find("codex", self.thread, self.lab.env)
        return session.read() if session else sessions.Transcript()

    def got(self, text):
        return [e.turn for e in self.log().events if e.kind == "user" and text in e.text]

    def until(self, look):
        return self.deadline.until(look, "the host")

    def state(self):

        with contextlib.closing(Store.read_only(self.rig.home)) as store:
            return store.notifier_state(f"codex:{self.thread}") or {}

    def caught_up(self):
        self.until(lambda: not self.client.news(timeout=0)["unread"] and "push" not in self.state())
        self.until(lambda: self.log().settled)


@pytest.fixture
def host(make_lab, rig):
    return Host(make_lab("codex"), rig)


@pytest.fixture
def server(host):
    with SharedServer(host.lab, host.deadline) as server:
        opened = server.call("thread/start", sandbox="danger-full-access", approvalPolicy="never")
        host.use(opened["thread"]["id"])
        yield server


def begin(host, server, busy):
    gate = host.lab.gate("work")
    text = f"Please run `{gate.command}`" if busy else "Hello."
    # In code mode a steer never waits, since it makes the running script yield.
    start = user_input(host.thread, "first", text) | {"model": "gpt-5.5"}
    turn = server.call("turn/start", **start)["turn"]["id"]
    if busy:
        gate.reach()
    else:
        host.until(lambda: host.log().settled)
    return gate, turn


@pytest.mark.parametrize("busy", [False, True], ids=["idle", "busy"])
@pytest.mark.parametrize("point", ["saved", "sent", "acknowledged"])
def test_a_daemon_killed_during_a_push_delivers_the_result_once(host, server, rig, point, busy):
    gate, _ = begin(host, server, busy)
    rig.start(patch=f"POINT = {point!r}{QUICK}{DIE}")
    host.spawn("say the-answer")
    assert rig.process.wait(PATIENCE) == 9
    rig.start(patch=QUICK)
    if busy:
        gate.release()
    host.caught_up()
    assert len(host.got("the-answer")) == 1, rig.log()
    assert host.client.inbox()["items"] == []


@pytest.mark.parametrize(("point", "by_inbox"), [("saved", 1), ("sent", 0)])
def test_an_inbox_that_comes_before_the_next_push_settles_the_last(
    host, server, rig, point, by_inbox
):
    begin(host, server, busy=False)
    rig.start(patch=f"POINT = {point!r}{QUICK}{DIE}")
    host.spawn("say the-answer")
    rig.process.wait(PATIENCE)
    host.until(lambda: len(host.got("the-answer")) == 1 - by_inbox and host.log().settled)
    rig.start(patch=NEVER)
    assert host.client.inbox()["text"].count("the-answer") == by_inbox


def test_a_push_that_may_never_have_left_holds_a_busy_hosts_inbox_only_once(host, server, rig):
    begin(host, server, busy=True)
    rig.start(patch=f"POINT = 'saved'{QUICK}{DIE}")
    host.spawn("say the-answer")
    rig.process.wait(PATIENCE)
    rig.start(patch=NEVER)
    assert "run `dispatch inbox` again" in host.client.inbox()["text"]
    assert "the-answer" in host.client.inbox()["text"]


def test_a_waiting_steer_is_not_handed_over_again_and_outlives_an_interrupt(host, server, rig):
    _, turn = begin(host, server, busy=True)
    rig.start(patch=QUICK)
    receipt = host.spawn("say the-answer")
    assert "pushed" in receipt["delivery"]
    host.until(lambda: host.state().get("push", {}).get("turn"))
    for _ in range(2):
        assert host.client.inbox()["items"] == []
        assert host.client.result(receipt["id"])["body"] is None
    server.call("turn/interrupt", threadId=host.thread, turnId=turn)
    host.caught_up()
    assert host.got("the-answer") == [2]
    routes = [
        e["data"]["route"] for e in host.client.log(receipt["id"]) if e["kind"] == "delivered"
    ]
    assert routes == ["push"]


def test_a_push_that_a_hook_refuses_is_not_sent_again_at_once(host, rig):
    refuse = {"type": "command", "command": "! grep -q the-answer || { echo No. >&2; exit 2; }"}
    host.lab.write("~/.codex/hooks.json", {"hooks": {"UserPromptSubmit": [{"hooks": [refuse]}]}})
    host.lab.trust_hooks()
    with SharedServer(host.lab, host.deadline) as server:
        host.use(server.call("thread/start")["thread"]["id"])
        begin(host, server, busy=False)
        rig.start(patch=QUICK.replace("0.05, 0.1", "3600, 3600"))
        host.spawn("say the-answer")
        host.until(lambda: "next try in 3600 s: Codex took the last push" in rig.log())
        assert "the-answer" in host.client.inbox()["text"]


def test_a_pushed_request_may_be_approved_at_once(host, server, rig):
    begin(host, server, busy=False)
    rig.start(patch=QUICK.replace("0.02", "1"))
    host.spawn("need rm -rf build")
    host.until(lambda: host.got("rm -rf build"))
    assert host.client.approve("r1")["allowed"]


def test_one_doorbell_is_queued_and_comes_back_for_what_inbox_leaves(host, rig, pinned):
    raw = Starter(pinned("codex"), host.lab, host.deadline)
    with contextlib.closing(raw):
        codex = raw()
        codex.hold()
        host.use(codex.session)
        rig.start(patch=QUICK)

        def queue():
            entries = codex.call("thread/queue/list", threadId=codex.session)["data"]
            return [entry["input"][0]["text"] for entry in entries]

        def rung_for(count):
            return host.until(lambda: len(host.state().get("bell", {}).get("for", ())) == count)

        first = host.spawn("say one")
        assert "reminder is queued" in first["delivery"]
        rung_for(1)
        second = host.spawn("say two")
        rung_for(2)
        assert len(queue()) == 1
        assert "one" in host.client.inbox([first["id"]])["text"]
        rung_for(1)
        assert [second["id"] in text and "two" not in text for text in queue()] == [True]
        host.client.inbox()
        assert queue() == []


def test_a_session_that_cannot_be_reached_is_told_to_poll_and_why(host, rig):
    rig.start(patch=QUICK)
    host.use("0199aa31-7d2e-4c11-9b55-1c2f6e0a77aa")
    assert "not stored on this machine" in host.spawn("say one")["delivery"]
    host.lab.run("codex", "exec", "Hello.", check=True)
    host.use(sessions.home("codex", host.lab.env).sessions()[0].id)
    receipt = host.spawn("say two")
    assert "dispatch wait" in receipt["delivery"]
    assert "neither on Codex's shared server" in receipt["delivery"]
    host.client.wait()
    assert "two" in host.client.inbox()["text"]
