import shlex
import threading

import pytest

from clivet_runtime.system.latch import Latch
from tests.system.helpers import PATIENCE, popen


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
