import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from clivet_clis.codex.host_hook import Hook
from clivet_runtime.hosts import watch
from tests.daemon.rig import PATIENCE, emit, finished, running


@pytest.fixture
def clock(monkeypatch):
    """Time passes only in `sleep`, which first does what the test has put in `meanwhile`."""
    clock = SimpleNamespace(now=0, meanwhile=[], monotonic=lambda: clock.now)

    def sleep(seconds):
        clock.now += seconds
        if clock.meanwhile:
            clock.meanwhile.pop(0)()

    clock.sleep = sleep
    monkeypatch.setattr(watch, "time", clock)
    return clock


def test_news_within_the_pace_comes_together_once_and_stays_unread(rig, clock):
    client = rig.start()
    news = watch.news(client, in_task=False)
    first = finished(client, "say a")
    assert [each["task"] for each in next(news)] == [first]
    later = []
    clock.meanwhile.append(lambda: later.extend(finished(client, "say b") for _ in range(2)))
    finished(rig.client("other:one"), "say c")
    assert [each["task"] for each in next(news)] == later
    assert clock.now == 2
    assert len(client.inbox()["items"]) == 3


def test_if_running_waits_for_a_daemon_and_does_not_keep_it_alive(rig, clock):
    clock.meanwhile.append(lambda: finished(rig.start(), "say a"))
    news = watch.news(rig.client(), in_task=False)
    assert len(next(news)) == 1
    client, asked = rig.client(), []
    ask = client.news
    client.news = lambda *given, **options: asked.append(options) or ask(*given, **options)
    next(watch.news(client, in_task=False))
    assert asked == [{"keep_alive": False}]


def test_inside_a_task_it_ends_a_minute_after_there_is_nothing_to_wait_for(clock):
    def news(after, timeout, keep_alive):
        clock.now += timeout
        return {"news": [], "running": clock.now <= 100, "unread": 100 < clock.now <= 200}

    assert list(watch.news(SimpleNamespace(news=news, start=True), in_task=True)) == []
    assert clock.now == 260


def test_status_follows_one_callers_progress_consumes_nothing_and_ends(rig, clock):
    client = rig.start()
    finished(client, "say old")
    running(rig.client("other:one"))
    stuck = client.spawn("codex", "hold")["id"]
    client.until(stuck, lambda status: status["turn"], PATIENCE)

    def order(text, until):
        return lambda: (client.send(stuck, text), client.until(stuck, until, PATIENCE))

    clock.meanwhile += [
        lambda: None,
        order(f"{emit('ToolStarted', 'c1', 'shell', 'make')}\nhold", lambda s: s["tool_count"]),
        order("linger", lambda s: s["state"] == "idle"),
        order(f"{emit('Background', [])}\nsay done", lambda s: not s["working"]),
    ]
    seen = [
        (task["id"], task["state"], task["tool_count"], task["background"])
        for tasks in watch.progress(client)
        for task in tasks
    ]
    assert seen == [
        (stuck, "running", 0, 0),
        (stuck, "running", 1, 0),
        (stuck, "idle", 1, 1),
        (stuck, "idle", 0, 0),
    ]
    assert len(client.inbox()["items"]) == 3
    done = rig.run("watch", "--status")
    assert (done.returncode, done.stdout) == (0, "")


def test_the_command_prints_at_once_and_ends_with_its_stdin(rig):
    task = finished(rig.start(), "say secret")
    argv = [
        sys.executable,
        "-m",
        "clivet_runtime.commands",
        "watch",
        "--json",
        "--until-stdin-closes",
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(argv, env=rig.env, **pipes) as process:
        news = json.loads(process.stdout.readline())
        process.stdin.close()
        assert process.wait(PATIENCE) == 0
    assert news["task"] == task
    assert "secret" not in news["line"]


def test_the_hook_reminds_each_thread_once_of_its_own_news(rig):
    rig.start()
    task = finished(rig.client("codex:child"), "say secret")
    remind = Hook(rig.env).tool.call
    assert remind({"session": "root"}, {}) == "{}"
    said = json.loads(remind({"session": "root"}, {"threadId": "child"}))["hookSpecificOutput"]
    assert task in said["additionalContext"]
    assert "secret" not in said["additionalContext"]
    assert remind({"session": "root"}, {"threadId": "child"}) == "{}"
    assert rig.client("codex:child").inbox()["items"]
