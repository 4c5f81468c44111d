import shlex
import threading
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from clivet.deadline import Deadline
from clivet_runtime.system.latch import Latch
from tests.system.helpers import PATIENCE, linux_only, popen


@pytest.fixture
def arrived():
    return threading.Event()


@pytest.fixture
def latch(tmp_path, arrived):
    latch = Latch(tmp_path / "it's a latch", arrived.set)
    yield latch
    latch.close()


def test_a_command_waits_until_the_latch_opens(latch, arrived):
    assert not latch.waiting
    with popen(shlex.split(latch.command)) as command:
        assert arrived.wait(PATIENCE)
        assert latch.waiting
        assert not latch.abandoned(0.05)
        assert latch.open(PATIENCE)
        assert command.stdout.read().strip() == b"open"
    assert (command.returncode, latch.waiting) == (0, False)


def test_a_dead_command_does_not_pass(latch, arrived):
    with popen(shlex.split(latch.command)) as command:
        assert arrived.wait(PATIENCE)
        assert not latch.abandoned(0.01)
        command.kill()
        assert latch.abandoned(PATIENCE)
    assert not latch.waiting
    assert not latch.open(PATIENCE)


def test_a_late_command_passes_at_once(latch, arrived):
    assert not latch.open(PATIENCE)
    with popen(shlex.split(latch.command)) as command:
        assert command.stdout.read().strip() == b"open"
    assert (command.returncode, arrived.is_set()) == (0, False)


@linux_only
def test_every_command_at_a_latch_passes(latch, arrived):
    with ExitStack() as stack:
        commands = [stack.enter_context(popen(shlex.split(latch.command))) for _ in range(3)]
        for command in commands:
            held = Path(f"/proc/{command.pid}/fd/3")
            Deadline(PATIENCE).until(held.is_fifo, "a command to come to the latch")
        assert arrived.wait(PATIENCE)
        assert latch.open(PATIENCE)
        assert [command.stdout.read() for command in commands] == [b"open\n"] * 3


@linux_only
def test_a_dead_command_is_noticed_where_poll_says_nothing(latch, arrived, monkeypatch):
    silent = SimpleNamespace(register=lambda *_: None, poll=lambda _: [])
    monkeypatch.setattr("select.poll", lambda: silent)
    with popen(shlex.split(latch.command)) as command:
        assert arrived.wait(PATIENCE)
        assert latch.waiting
        command.kill()
        command.wait()
        assert not latch.waiting
