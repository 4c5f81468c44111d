"""The `dispatch` command on this system, with a real Codex: the one CLI that also runs on Wine."""

import json
import os
import shlex
from pathlib import Path

import psutil
import pytest

from clivet import builds
from clivet.lab import Lab
from clivet.model import Rule
from clivet.model.replies import Shell
from tests.system.helpers import ESCAPE, ON_WINE, PATIENCE, WAYS, living, processes_in, survivors

pytestmark = pytest.mark.real_cli


@pytest.fixture
def lab():
    build = builds.fetch(os.environ.get("CLIVET_TEST_CODEX", "codex"))
    # Git Bash does not run on Wine, so the commands here suit cmd.exe as well.
    in_cmd = Rule(
        lambda found: Shell(found["line"], arguments={"shell": "cmd"}), "run `(?P<line>.*)`"
    )
    with Lab([build], rules=[in_cmd] if ON_WINE else []) as lab:
        if ON_WINE:  # The default model's commands never start there.
            lab.write("~/.codex/config.toml", {"model": "gpt-5.5"})
        yield lab


def dispatch(lab, *arguments):
    done = lab.run("dispatch", *arguments, timeout=2 * PATIENCE)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def spawn(lab, command):
    dispatch(lab, "spawn", "codex", f"Please run `{command}`.", "--tier", "full", "--name", "job")


def collect(lab):
    dispatch(lab, "wait")
    return dispatch(lab, "inbox")


def daemon_of(lab):
    return psutil.Process(json.loads(dispatch(lab, "--json", "daemon", "status"))["pid"])


def spawn_escapers(lab):
    """Start a task that leaves orphans and then waits at a gate."""
    gate = lab.gate("work")
    escape = shlex.join(Path(word).as_posix() for word in [*ESCAPE, *WAYS])
    spawn(lab, f"{escape} > pids 2> errors && {gate.command}")
    gate.reach(PATIENCE)
    pids = (lab.workspace / "pids").read_text(encoding="ascii")
    # Wine's cmd.exe goes on after `&&` even if the command failed.
    assert pids, (lab.workspace / "errors").read_text(encoding="utf-8", errors="replace")
    _, orphans = pids.split(maxsplit=1)
    members = processes_in(orphans)
    assert len(living(members)) == len(WAYS)
    return gate, members


def test_a_task_runs_on_after_its_caller_and_resumes_after_a_restart(lab):
    assert lab.client().daemon_status() is None
    gate = lab.gate("work")
    spawn(lab, gate.command)
    first = daemon_of(lab)
    gate.reach(PATIENCE)
    assert gate.release(PATIENCE)
    assert "open" in collect(lab)
    session = lab.client().settle("job", PATIENCE)["session"]

    dispatch(lab, "daemon", "stop")
    assert survivors([first]) == []
    text = 'Grüße, 日本語 & "100%" of %PATH%. Please run `echo again`.'
    dispatch(lab, "send", "job", text)
    assert "again" in collect(lab)
    assert lab.client().settle("job", PATIENCE)["session"] == session
    assert daemon_of(lab) != first

    assert session[:8] in dispatch(lab, "sessions", "list")
    assert text in dispatch(lab, "sessions", "read", session)
    assert lab.leftovers() == []


def test_cancel_ends_the_whole_tree(lab):
    gate, members = spawn_escapers(lab)
    dispatch(lab, "cancel", "job")
    assert lab.client().settle("job", PATIENCE)["state"] == "cancelled"
    assert living(members) == []
    assert not gate.release(PATIENCE)


def test_a_killed_daemon_takes_its_trees_along_and_the_next_one_carries_on(lab):
    gate, members = spawn_escapers(lab)
    daemon = daemon_of(lab)
    daemon.kill()
    assert survivors([daemon]) == []
    assert "interrupted" in dispatch(lab, "inbox")
    assert survivors(members) == []
    assert lab.leftovers() == []
    assert not gate.release(PATIENCE)
    dispatch(lab, "send", "job", "Please run `echo again`.")
    assert "again" in collect(lab)
