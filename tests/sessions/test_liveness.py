import json
import os
import shutil
import sys
import time
from contextlib import closing

import pytest

from clivet import builds
from clivet.deadline import Deadline
from clivet.model import Rule, Say
from clivet.probe import Starter
from clivet_runtime import config, sessions
from clivet_runtime.agents.nudge import TEXT, nudge
from clivet_runtime.paths import default_home
from clivet_runtime.sessions.liveness import Liveness, Signs, judge
from tests.sessions import goals
from tests.sessions.homes import cut_after, fork, prompts, story
from tests.sessions.record import NAME

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs scripts and gates")


def age(session, seconds=3600):
    for member in (session, *session.children()):
        os.utime(member.path, (time.time() - seconds,) * 2)


def states(outcome):
    return {row["session"].rpartition(":")[2]: row["state"] for row in outcome.objects}


@pytest.mark.parametrize(
    ("signs", "state"),
    [
        (Signs(True, 599, [1]), "working"),
        (Signs(True, 600, [1]), "stalled"),
        (Signs(True, 1, []), "stalled"),
        (Signs(False, 1, [1]), "idle"),
        (Signs(False, 9999, []), "idle"),
        (Signs(False, 1, [1], "active"), "working"),
        (Signs(False, 9999, [1], "active"), "stalled"),
        (Signs(False, 9999, [1], "complete"), "idle"),
        (Signs(True, 9999, [1], "paused"), "paused"),
        (Signs(True, 1, [1], "paused"), "working"),
        (Signs(True, 9999, [], "blocked"), "blocked"),
        (Signs(False, 9999, [], "usage_limited"), "blocked"),
        (Signs(False, 9999, [], "budget_limited"), "blocked"),
        (Signs(False, 9999, [], scheduled=True), "automation"),
        (Signs(True, 9999, [], scheduled=True), "stalled"),
    ],
)
def test_verdicts(signs, state):
    assert judge(signs, idle_seconds=600)[0] == state


def test_goals_automations_and_configured_sessions_are_watched(user):
    codex, grok = user.homes["codex"], story(user.homes["grok"])
    assert "Nothing is watched" in user("liveness").out
    child = story(codex).children()[0]
    for name, thread, status in (("a", fork(codex).id, "ACTIVE"), ("b", child.id, "PAUSED")):
        (folder := codex.path / "automations" / name).mkdir(parents=True)
        text = f"\ufeffstatus = '{status}'\r\ntarget_thread_id = '{thread}'\r\n"
        (folder / "automation.toml").write_bytes(text.encode())
    with closing(goals.create(codex)) as database:
        goals.add(database, story(codex).id, "paused")
        goals.add(database, child.id, "complete")
    user.configure(f"[sessions]\nwatch = ['{grok.id}', 'nobody']")
    assert states(user("liveness", "--json")) == {
        story(codex).id: "paused",
        fork(codex).id: "automation",
        grok.id: "idle",
        "nobody": "unknown",
    }
    assert states(user("liveness", "--json", "fork")) == {fork(codex).id: "automation"}


def test_a_configured_session_matches_by_id_or_by_name(user, each_cli):
    session = story(user.homes[each_cli])
    for watched in ([session.id], [NAME], [session.id, NAME]):
        user.configure(f"[sessions]\nwatch = {json.dumps(watched)}")
        (row,) = user("liveness", "--json", "--cli", each_cli).objects
        assert (row["session"], row["state"]) == (f"{each_cli}:{session.id}", "idle")


def test_what_a_dead_process_left_holds_nothing(user):
    claude, codex = story(user.homes["claude"]), story(user.homes["codex"])
    (claude.home / "sessions").mkdir()
    note = {"pid": os.getpid(), "sessionId": claude.id, "startedAt": 1000}
    (claude.home / "sessions/1.json").write_text(json.dumps(note), "utf-8")
    (codex.home / "thread-writer-locks").mkdir()
    (codex.home / f"thread-writer-locks/{codex.id}.lock").touch()
    assert claude.holders() == codex.holders() == []


@pytest.fixture
def calls(user, each_cli, tmp_path):
    """The command lines given to a stand-in for the CLI, which does nothing."""
    program, noted = tmp_path / "bin" / each_cli, tmp_path / "calls"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\necho "$@" >> {noted}\n', "utf-8")
    program.chmod(0o755)
    noted.touch()
    return lambda: noted.read_text("utf-8").splitlines()


@pytest.fixture
def stalled(user, each_cli, tmp_path):
    session = story(user.homes[each_cli])
    cut_after(session, "tool_call", "0-steer")
    for path in filter(os.path.isfile, session.path.parent.iterdir()):
        path.write_bytes(path.read_bytes().replace(b"/lab/work", bytes(tmp_path)))
    age(session)
    return session


@posix
def test_nudging_is_refused_unless_allowed_and_then_goes_once(user, stalled, calls):
    refused = user("liveness", stalled.id, "--nudge")
    assert (refused.code, calls()) == (1, [])
    assert "allow_nudge" in refused.err
    user.configure("[sessions]\nallow_nudge = true")
    assert "stalled" in user("liveness", stalled.id).out
    assert "within the idle limit" in user("liveness", stalled.id, "--nudge", "--idle", "2h").out
    assert calls() == []
    assert user("liveness", stalled.id, "--nudge").out.endswith(": nudged\n")
    assert "since the last nudge" in user("liveness", stalled.id, "--nudge").out
    (call,) = calls()
    assert stalled.id in call


@posix
@pytest.mark.parametrize("each_cli", ["codex"])
@pytest.mark.parametrize("status", ["paused", "blocked", "usage_limited", "budget_limited"])
def test_a_halted_goal_is_never_nudged(user, stalled, calls, status):
    user.configure("[sessions]\nallow_nudge = true")
    with closing(goals.create(user.homes["codex"])) as database:
        goals.add(database, stalled.id, status)
    assert stalled.id in user("liveness", "--nudge").out
    assert calls() == []


@posix
def test_a_task_cannot_nudge_and_a_sub_agent_is_not_nudged(user, stalled, calls, monkeypatch):
    user.configure("[sessions]\nallow_nudge = true")
    child = story(user.homes[stalled.cli]).children()[0]
    cut_after(child, "tool_call", "echo child")
    age(child)
    assert "only from its parent" in user("liveness", child.id, "--nudge").out
    monkeypatch.setenv("DISPATCH_TASK_ID", "t-1")
    assert "a task may not run" in user("liveness", stalled.id, "--nudge").err
    assert calls() == []


@posix
def test_no_cli_is_started_on_the_folder_of_a_copied_log(user, stalled, calls, tmp_path):
    user.configure("[sessions]\nallow_nudge = true")
    copy = shutil.copy2(stalled.path, tmp_path)
    assert "outside the home" in user("liveness", copy, "--nudge").out
    assert calls() == []
    assert user("liveness", stalled.path, "--nudge").out.endswith(": nudged\n")


@posix
def test_a_missing_executable_affects_only_nudging(user, stalled):
    user.configure("[sessions]\nallow_nudge = true")
    assert user("read", stalled.id).code == user("liveness", stalled.id).code == 0
    outcome = user("liveness", stalled.id, "--nudge")
    assert outcome.code == 1
    assert f"not nudged: {stalled.cli} is not on PATH" in outcome.out


@posix
def test_an_open_session_is_nudged_only_where_the_cli_has_a_queue(make_lab, each_cli):
    lab = make_lab(each_cli)
    lab.write(f"{default_home(lab.env)}/config.toml", "[sessions]\nallow_nudge = true")
    with closing(Starter(builds.fetch(each_cli), lab, Deadline(120))) as raw:
        cli = raw()
        cli.hold()
        session = logged_call(cli)
        verdict = Liveness("", "stalled", "", session, Signs(True, 600, session.holders()))
        homes = [sessions.home(each_cli, lab.env)]
        outcome = nudge(verdict, 600, homes, config.load(default_home(lab.env)), lab.env)
        if each_cli == "codex":
            assert outcome == "nudged"
            assert TEXT in str(cli.call("thread/queue/list", threadId=cli.session))
        else:
            assert "takes no message from outside" in outcome


def logged_call(cli):
    def look():
        found = sessions.find(cli.cli, cli.session, cli.lab.env)
        return found if found and found.tail(kinds=["tool_call"]).events else None

    return cli.deadline.until(look, "the call in the log")


@posix
def test_a_real_session_works_stalls_dies_and_is_nudged_back(make_lab, each_cli):
    lab = make_lab(each_cli)
    lab.write(f"{default_home(lab.env)}/config.toml", "[sessions]\nallow_nudge = true")

    def liveness(*more):
        return lab.run("dispatch", "sessions", "liveness", cli.session, "--json", *more).stdout

    with closing(Starter(builds.fetch(each_cli), lab, Deadline(120))) as raw:
        cli = raw()
        cli.hold()
        session = logged_call(cli)
        assert json.loads(liveness())["state"] == "working"
        assert len(session.holders()) == 1
    cut_after(session, "tool_call", "head")
    assert "no process holds" in json.loads(liveness())["reason"]
    age(session)
    lab.model.rules.append(Rule(Say("Carrying on."), when="seems to have stalled"))
    assert '"nudge": "nudged"' in liveness("--nudge")
    assert prompts(session.read().events)[-1] == TEXT
    assert json.loads(liveness())["state"] == "idle"
