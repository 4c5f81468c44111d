import io
import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from clivet.deadline import Deadline
from clivet.terminal.console import Console as Terminal
from clivet_runtime.commands.top.screen import Screen
from clivet_runtime.daemon import database
from clivet_runtime.daemon.records import Task
from clivet_runtime.daemon.store import Store
from tests.daemon.rig import PATIENCE, finished

NOW = 100_000
HOSTILE = "\x1b]0;x\x07[bold]\u202e\u5b57" * 30 + "\n12:00:00 approved"
KEYS = ["up", "down", "page-up", "page-down", "home", "end", "enter", "escape", "a", "x"]


@pytest.fixture(scope="module")
def store():
    store = Store(database.open_writable(":memory:"))

    def add(id, owner, age, **fields):
        store.add(Task(id, "codex", owner, "work", "/w", NOW - age, NOW - age, **fields))

    add("t-old", "user", 9000, state="idle")
    add("t-root", "claude:s", 8000, state="idle")
    add("t-kid", "task:t-root", 7000, parent="t-root", state="running", working=True)
    add("t-mid", "user", 20, state="failed", error=HOSTILE, name="\u5b57" * 40)
    add("t-new", "claude:s", 10, state="running", working=True)
    store.add_request("t-new", "claude:s", "n", "rm -rf build")
    store.add_question("t-new", "Which port?")
    for number in range(60):
        store.add_event("t-new", NOW, "text", {"text": f"line {number}"})
    store.add_event("t-mid", NOW, "text", {"text": HOSTILE})
    yield store
    store.close()


def screen(width=100, height=12, opened=None, everything=False):
    console = Console(file=io.StringIO(), width=width, height=height, legacy_windows=False)
    return Screen(console, opened, everything=everything)


def starts(lines):
    return [line.plain[: line.plain.find(" ", 5) % 20] for line in lines[1:]]


def test_rows_are_grouped_newest_first_with_children_indented(store):
    shown = ["claude:s", "  t-new", "  t-root", "    t-kid", "user", "  t-mid"]
    assert starts(screen().whole(store, NOW)) == shown
    assert starts(screen(everything=True).whole(store, NOW)) == [*shown, "  t-old"]


def test_enter_opens_the_conversation_with_what_waits_pinned(store):
    view = screen()
    assert "approval" in view.frame(store, NOW)[2].plain
    for key, visible in (("enter", "line 59"), ("home", "line 0")):
        view.press(key)
        lines = [line.plain.strip() for line in view.frame(store, NOW)]
        assert lines[1:3] == ["approval r1: rm -rf build", "question q1: Which port?"]
        assert visible in lines


def test_an_agents_words_cannot_pose_as_an_event(store):
    lines = [line.plain for line in screen(opened="t-mid").whole(store, NOW)]
    assert lines[-1] == "  12:00:00 approved"


@given(st.integers(1, 160), st.integers(3, 30), st.lists(st.sampled_from(KEYS), max_size=8))
def test_every_frame_fits_and_holds_no_control_character(store, width, height, keys):
    view = screen(width, height)
    for key in ["x", *keys]:
        assert view.press(key)
        lines = view.frame(store, NOW)
        assert len(lines) == height
        assert all(line.cell_len <= width and line.plain.isprintable() for line in lines)


def test_without_a_terminal_it_prints_once_and_starts_and_takes_nothing(rig):
    assert rig.run("top").stdout == "No tasks in the last hour.\n"
    assert not list(rig.home.iterdir())
    rig.start()
    finished(rig.client("grok:s"), "say the-answer", name="review")
    assert "  the-answer" in rig.run("top", "review").stdout
    assert rig.client("grok:s").inbox()["items"]
    finished(rig.client("grok:other"), "say more", name="review")
    assert "several tasks" in rig.run("top", "review").stderr
    assert rig.run("top", "--json").returncode == 2


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX terminal")
def test_in_a_terminal_it_follows_a_store_that_appears_later(rig):
    deadline = Deadline(PATIENCE)
    argv = [sys.executable, "-m", "clivet_runtime.commands", "top"]
    terminal = Terminal(argv, rig.root, rig.env | {"TERM": "xterm"})
    try:
        deadline.until(lambda: "No tasks" in terminal.screen(), "the empty board")
        task = finished(rig.start(), "say the-answer")
        deadline.until(lambda: task in terminal.screen(), "the task")
        terminal.write("\r")
        deadline.until(lambda: "the-answer" in terminal.screen(), "its conversation")
        terminal.write("q")
        deadline.until(lambda: not terminal.alive, "the exit")
    finally:
        terminal.close()


@pytest.mark.skipif(sys.platform == "win32", reason="closes a descriptor after the fork")
@pytest.mark.parametrize("argv", [["top"], ["watch", "--if-running", "--until-stdin-closes"]])
def test_a_stdin_that_was_never_open_is_like_one_that_has_ended(rig, argv):
    ran = rig.run(*argv, preexec_fn=lambda: os.close(0))
    assert (ran.returncode, ran.stderr) == (0, "")
