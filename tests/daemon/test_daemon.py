"""The daemon as a process: its clients, its agents and its timers."""

import json
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from clivet_runtime import connection
from clivet_runtime.errors import DispatchError
from clivet_runtime.system import ipc
from clivet_runtime.system.paths import find_program
from tests.daemon.rig import PATIENCE, emit, finished, kinds, running


def test_the_daemon_and_its_tasks_outlive_the_command_that_started_them(rig):
    assert rig.run("status").returncode == 0
    started = psutil.Process(rig.client().daemon_status()["pid"])
    assert psutil.Process() not in started.parents()
    rig.client().daemon_stop()

    client = rig.start()
    id = json.loads(rig.run("spawn", "codex", "hold", "--json").stdout)["id"]
    client.until(id, lambda status: status["state"] == "running", PATIENCE)
    assert client.send(id, "say still here")["joined"]
    client.wait()
    assert "still here" in client.inbox()["text"]


def test_clients_that_start_together_share_one_daemon(rig):
    with ThreadPoolExecutor(4) as pool:
        ran = list(pool.map(lambda _: rig.run("status"), range(4)))
    assert [(each.returncode, each.stderr) for each in ran] == [(0, "")] * 4


def test_an_idle_daemon_exits_and_a_passive_watcher_does_not_hold_it(rig):
    client = rig.start(idle_secs=0.3)
    with pytest.raises(connection.NotRunning):
        client.news(keep_alive=False)
    assert rig.process.wait(PATIENCE) == 0


def test_a_passive_watcher_that_connects_just_as_the_time_is_up_does_not_hold_it(rig):
    client = rig.start(
        patch="from clivet_runtime.daemon.service import Service; attend = Service._attend\n"
        "def at_the_limit(self, *arguments):\n"
        "    self._idle_secs = 0.05; self._idle_timer.cancel()\n"
        "    asyncio.get_running_loop().call_soon(self._go_if_idle)\n"
        "    return attend(self, *arguments)\n"
        "Service._attend = at_the_limit"
    )
    request = {"command": "news", "args": {"keep_alive": False}, "env": {}, "caller": None}
    with ipc.connect(client.home) as link:
        link.readline(PATIENCE)
        link.send(json.dumps(request).encode() + b"\n")
        assert rig.process.wait(PATIENCE) == 0


def test_another_version_is_replaced_only_when_idle(rig):
    client = rig.start(patch="import clivet_runtime; clivet_runtime.__version__ = '0.0.1'")
    old = rig.client().daemon_status()
    assert old["version"] == "0.0.1"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(connection, "__version__", "0.0.1")
        id = running(client)
        refused = rig.run("status")
        assert (refused.returncode, "1 running task" in refused.stderr) == (1, True)
        client.cancel(id)
    assert rig.run("status").returncode == 0
    assert rig.process.wait(PATIENCE) == 0
    assert client.daemon_status()["version"] == connection.__version__


def test_after_a_crash_work_is_interrupted_and_unread_input_goes_out_again(rig):
    client = rig.start()
    unread, id = finished(client, "say kept"), running(client, "deaf")
    client.send(id, "say steer", accept_within=PATIENCE)
    agents, session = rig.agents(), client.status(id)["session"]
    rig.kill()
    client = rig.start()
    assert agents
    assert all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in agents)
    batch = client.inbox()
    assert [(item["task"], item["kind"]) for item in batch["items"]] == [
        (id, "interrupted"),
        (unread, "result"),
    ]
    client.send(id, "carry on")
    assert client.settle(id, PATIENCE)["session"] == session
    assert client.result(id)["body"] == "steer"


def test_stop_refuses_while_tasks_run_and_force_interrupts_them(rig):
    client = rig.start()
    id, agents = running(client), rig.agents()
    with pytest.raises(DispatchError, match="--force"):
        client.daemon_stop()
    assert client.daemon_stop(force=True)
    assert not any(each.is_running() for each in agents)
    assert rig.process.wait(PATIENCE) == 0
    assert rig.start().status(id)["error"] == "the daemon was stopped"


def test_an_agent_gets_the_callers_environment_and_never_the_daemons(rig):
    order = "environment KEY OF_DAEMON CLAUDECODE CLAUDE_CODE_CHILD_SESSION DISPATCH_TASK_ID PATH"
    rig.start(OF_DAEMON="1")
    host = {"CLAUDE_CODE_SESSION_ID": "s", "CLAUDECODE": "1", "CLAUDE_CODE_CHILD_SESSION": "1"}
    id = finished(rig.client(KEY="first-secret", **host), order)

    def seen(client=None):
        if client:
            client.send(id, order)
            client.settle(id, PATIENCE)
        return json.loads(rig.client().result(id, force=True)["body"])

    first = seen()
    assert {name for name in first if first[name]} == {"KEY", "DISPATCH_TASK_ID", "PATH"}
    assert first["DISPATCH_TASK_ID"] == id
    assert first["PATH"].startswith(rig.env["PATH"])
    assert find_program("dispatch", {**rig.env, "PATH": first["PATH"]})
    assert seen(rig.client(KEY="other"))["KEY"] == "first-secret"
    rig.kill()
    rig.start(KEY="of the daemon")
    assert seen(rig.client(KEY="second"))["KEY"] == "second"


def test_no_key_and_no_argument_value_is_kept_with_the_requests(rig):
    rig.start()
    finished(rig.client(KEY="secret-key"), "say secret-text", name="secret-name")
    rig.client().daemon_stop()
    assert b"secret-key" not in b"".join(path.read_bytes() for path in rig.home.glob("*.*"))
    with closing(sqlite3.connect(rig.home / "store.sqlite")) as db:
        calls = db.execute("SELECT caller, command, arguments FROM calls").fetchall()
    assert calls[0] == ("user", "spawn", "agent text name cwd")
    assert "secret" not in str(calls)


def test_an_agent_that_exits_fails_with_its_last_words_and_frees_its_slot(rig):
    client = rig.start("concurrency = 1")
    status = client.status(finished(client, "exit 7"))
    assert status["state"] == "failed"
    assert status["error"] == "codex exited with code 7 before it had finished: the last words"
    assert client.status(finished(client, "say next"))["state"] == "idle"


def test_a_silent_task_is_reported_once_and_activity_clears_the_flag(rig):
    client = rig.start("stall_minutes = 0.002")
    id = running(client)
    client.until(id, lambda status: status["stalled"], PATIENCE)
    assert set(kinds(client.inbox())) == {"stalled"}
    assert client.wait(timeout=0.4)["news"] == []
    client.send(id, "need approval")
    assert not client.until(id, lambda status: status["requests"], PATIENCE)["stalled"]


def test_the_time_limit_covers_the_handshake(rig):
    client = rig.start()
    status = client.status(finished(client, "say never", model="hangs", timeout=0.2))
    assert (status["state"], status["error"]) == ("interrupted", "its time limit of 0.2 s passed")
    assert rig.agents() == []


def test_a_request_that_nobody_decides_is_denied(rig):
    client = rig.start("approval_timeout_minutes = 0.001")
    id = finished(client, "need rm -rf build")
    assert client.result(id)["body"].startswith("denied: Nobody decided")


def test_background_work_keeps_the_process_until_it_is_cancelled(rig):
    client = rig.start()
    id = client.spawn("codex", "linger")["id"]
    client.wait()
    batch = client.inbox()
    assert "1 still running in the background" in batch["text"]
    assert [(each["state"], each["background"]) for each in batch["working"]] == [("idle", 1)]
    assert client.cancel(id) == {"id": id, "stopped": [id], "done": True}
    assert rig.agents() == []


def test_a_cancel_that_fails_is_reported(rig):
    client = rig.start(
        patch="from clivet_runtime.system import tree; tree.KILL_SECS = -1.9\n"
        "from clivet_runtime.system.processes import _native\n"
        "for kind in tree.Tree.__subclasses__(): kind._terminate = lambda *_: None"
    )
    id = running(client)
    with pytest.raises(DispatchError, match="cannot be killed"):
        client.cancel(id)
    assert [news["kind"] for news in client.wait()["news"]] == ["failed"]
    assert "cannot be killed" in client.inbox()["text"]


def test_output_that_was_not_written_is_given_again(rig):
    client = rig.start()
    finished(client, "say once")

    def broken(batch):
        raise BrokenPipeError

    with pytest.raises(BrokenPipeError):
        client.inbox(write=broken)
    with ThreadPoolExecutor(4) as pool:
        batches = list(pool.map(lambda _: client.inbox(), range(4)))
    assert sorted(map(kinds, batches)) == [[], [], [], ["result"]]


def test_waiting_for_a_child_is_woken_by_a_request_from_below_it(rig):
    client = rig.start()
    parent = running(client)
    child = running(rig.inside(parent), "need touch x")
    assert [news["task"] for news in client.wait([parent])["news"]] == [child]
    assert kinds(client.inbox([parent])) == ["approval"]


def test_a_native_sub_agent_has_an_inbox_of_its_own(rig):
    client = rig.start()
    parent = running(client)
    own = rig.inside(parent, f"codex:{client.status(parent)['session']}")
    sub_agent = rig.inside(parent, "codex:another")
    assert client.status(finished(own, "say a"))["owner"] == f"task:{parent}"
    theirs = finished(sub_agent, "say b")
    assert kinds(own.inbox([theirs])) == []
    assert kinds(sub_agent.inbox()) == ["result"]
    for forbidden in (own.gc, own.daemon_stop):
        with pytest.raises(DispatchError, match="a task may not"):
            forbidden()


@pytest.mark.skipif(sys.platform != "linux", reason="confines the client with a Linux call")
def test_a_sandboxed_client_starts_nothing_and_lends_no_environment(rig):
    import ctypes

    def confined(*argv):
        no_new_privileges = lambda: ctypes.CDLL(None).prctl(38, 1, 0, 0, 0)  # noqa: E731
        return rig.run(*argv, preexec_fn=no_new_privileges)

    if "NoNewPrivs:\t1" in Path("/proc/self/status").read_text(encoding="ascii"):
        pytest.skip("the daemon would be as confined as the client")
    id = finished(rig.start(), "say hello")
    for argv in ["spawn grok x", "models grok", f"send {id} x --tier full", "gc", "daemon stop"]:
        assert "refused inside a sandbox" in confined(*argv.split()).stderr
    assert confined("send", id, "say again").returncode == 0
    rig.kill()
    rig.start()
    assert "no environment" in confined("send", id, "say again").stderr
    assert confined("inbox").returncode == 0


def test_a_client_that_sends_garbage_or_stalls_affects_nobody_else(rig):
    client = rig.start()
    request = {"command": "wait", "args": {"tasks": []}, "env": {}, "caller": None}
    garbage = [
        b"\xff\x00",
        b"[]",
        b"[" * 100_000,
        *(
            json.dumps(request | change).encode()
            for change in (
                {"command": "_vet"},
                {"env": {"A": 1}},
                {"env": {"GROK_SESSION_ID": "\ud83d"}},
                {"args": {}},
                {"args": {"tasks": "x"}},
                {"args": {"tasks": [1]}},
                {"args": {"tasks": [], "call": 1}},
                {"args": {"tasks": [], "timeout": float("nan")}},
            )
        ),
    ]
    with ipc.connect(rig.home) as stalled:
        stalled.send(b'{"command": ')
        for line in garbage:
            with ipc.connect(rig.home) as link:
                link.readline(PATIENCE)
                link.send(line + b"\n")
                assert json.loads(link.readline(PATIENCE))["usage"], line
        assert client.status(finished(client, "say fine"))["state"] == "idle"


def test_a_full_disk_is_an_error_and_never_an_acknowledgement(rig):
    client = rig.start(
        patch="from clivet_runtime.daemon import database; real = database.open_writable\n"
        "def small(path): db = real(path); db.execute('PRAGMA max_page_count = 80'); return db\n"
        "database.open_writable = small"
    )
    id, big = running(client), "x" * 1_000_000
    for act in (lambda: client.spawn("codex", big), lambda: client.send(id, big)):
        with pytest.raises(DispatchError, match="disk is full"):
            act()
    assert [task["id"] for task in client.tasks()["tasks"]] == [id]

    (rig.home / "tasks").write_bytes(b"")
    client.send(id, "say nowhere to write this")
    client.until(id, lambda status: not status["running_tools"], PATIENCE)
    (rig.home / "tasks").unlink()
    assert "cannot use its files" in client.settle(id, PATIENCE)["error"]


def test_a_damaged_or_newer_store_stops_the_start_and_is_left_alone(rig):
    finished(rig.start(), "say hello")
    rig.client().daemon_stop()
    rig.process.wait(PATIENCE)
    store = rig.home / "store.sqlite"
    good = store.read_bytes()
    newer = good[:63] + bytes([99]) + good[64:]
    for content in (b"not a database" * 99, good[:9000], good[:8192].ljust(len(good), b"x"), newer):
        store.write_bytes(content)
        ran = rig.run("status")
        assert ran.returncode == 1
        assert ("newer format 99" if content is newer else "left as it is") in ran.stderr
        assert store.read_bytes() == content


def test_a_change_to_the_configuration_needs_no_restart(rig):
    client = rig.start()
    id = running(client)
    (rig.home / "config.toml").write_text("concurrency = 1", encoding="utf-8")
    with pytest.raises(DispatchError, match="limit of 1"):
        client.spawn("codex", "hello")
    (rig.home / "config.toml").write_text("concurency = 2", encoding="utf-8")
    with pytest.raises(DispatchError, match="unknown key"):
        client.spawn("codex", "hello")
    assert client.cancel(id)["stopped"] == [id]


def test_gc_deletes_a_tasks_files_and_keeps_an_unread_result(rig):
    client = rig.start()
    read, unread = finished(client, "say a"), finished(client, "say b")
    client.inbox([read])
    ran = rig.run("gc", "--json")
    assert (ran.returncode, json.loads(ran.stdout)) == (0, {"deleted": [read]})
    assert [folder.name for folder in (rig.home / "tasks").iterdir()] == [unread]


def test_gc_deletes_a_task_that_never_started_only_if_it_is_named(rig):
    client = rig.start()
    id = finished(client, "say never", name="stuck", model="hangs", timeout=0.2)
    assert f"child: {id}\n`dispatch gc TASK`" in rig.run("gc").stdout
    unread = finished(client, "say kept")
    ran = rig.run("gc", "stuck", unread)
    assert ran.stdout.startswith("Deleted 1 task.") and ran.stdout.endswith(f": {unread}\n")
    assert [task["id"] for task in client.tasks()["tasks"]] == [unread]
    assert "no task 'stuck'" in rig.run("gc", "stuck").stderr


def test_a_model_list_that_is_empty_late_or_refused(rig):
    rig.start(patch="from clivet_runtime.daemon import agent; agent._MODELS_SECS = 0.05")
    assert rig.run("models", "grok", env={"MODELS": "none"}).stdout == "grok lists no models.\n"
    for fault, message in (("hangs", "did not list its models"), ("refused", "not signed in")):
        with pytest.raises(DispatchError, match=message):
            rig.client(MODELS=fault).models("grok")
    assert (rig.agents(), rig.client().tasks()["tasks"]) == ([], [])


def test_a_bad_configuration_stops_the_start_with_one_line(rig):
    (rig.home / "config.toml").write_text("stall = 1", encoding="utf-8")
    ran = rig.run("status")
    assert (ran.returncode, ran.stderr.count("\n")) == (1, 1)
    assert "config.toml: unknown key 'stall'" in ran.stderr


def test_a_command_that_meets_a_stopping_daemon_gets_the_next_one(rig):
    slow = "import asyncio; Puppeteer.stop = lambda self: asyncio.sleep(0.5)"
    client = rig.start(patch=slow)
    running(client)
    with ipc.connect(rig.home) as link:
        request = {"command": "daemon_stop", "args": {"force": True}, "env": {}, "caller": None}
        link.readline(PATIENCE)
        link.send(json.dumps(request).encode() + b"\n")
        assert json.loads(link.readline(PATIENCE)) == {"reply": None}
    assert "was interrupted" in rig.run("inbox").stdout


def test_the_protocol_trace_is_off_unless_asked_for_and_rotates(rig):
    id = finished(rig.start(), "say hello")
    assert not (rig.home / "tasks" / id / "protocol.log").exists()
    rig.kill()
    small = "from clivet_runtime.daemon import folders; folders._PROTOCOL_LOG_BYTES = 1000"
    client = rig.start(patch=small, DISPATCH_TRACE_PROTOCOL="1")
    id = finished(client, "\n".join([emit("Text", "100% of %s")] * 50))
    logs = sorted((rig.home / "tasks" / id).glob("protocol*"))
    assert [path.name for path in logs] == ["protocol.log", "protocol.log.1"]
    assert "100% of %s" in logs[1].read_text(encoding="utf-8")
