"""Finds the processes that a lab started, without asking dispatch."""

import contextlib
import functools
import secrets
import sys
import time
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

import psutil

from clivet.errors import ClivetError
from clivet_runtime.system.processes import is_keeper

if sys.platform == "linux":
    import resource

_POLL_SECS = 0.005


class Census:
    """A process is the lab's if it has the lab's unique home or mark, or descends from one.

    On Linux the mark is a value of the limit on file locks. The kernel no longer enforces that
    limit, and a process inherits it whatever it does to its environment, session and parent.
    """

    def __init__(self, home: Path) -> None:
        self._home = str(home)
        self._older = set(psutil.pids())
        self._mark = (1 << 61) + secrets.randbits(60)

    @property
    def mark_child(self) -> Callable[[], None] | None:
        """For `preexec_fn`. It runs no Python code, so it is safe beside threads."""
        if sys.platform == "linux":
            _, hard = resource.getrlimit(psutil.RLIMIT_LOCKS)
            if hard == resource.RLIM_INFINITY:
                return functools.partial(
                    resource.setrlimit, psutil.RLIMIT_LOCKS, (self._mark, hard)
                )
        return None

    def mark(self, pid: int) -> None:
        """Mark a process that has just been started."""
        if sys.platform == "linux":
            with contextlib.suppress(OSError, ValueError):
                resource.prlimit(pid, psutil.RLIMIT_LOCKS, (self._mark, resource.RLIM_INFINITY))

    def living(self, guardians: Collection[int]) -> list[psutil.Process]:
        found: list[psutil.Process] = []
        children: dict[int, list[psutil.Process]] = {}
        pids = set(psutil.pids())
        self._older &= pids  # The id of a process that has ended can be given out again.
        for pid in pids - self._older - set(guardians):
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(pid)
                with process.oneshot():
                    if process.status() == psutil.STATUS_ZOMBIE:
                        continue
                    if self._is_marked(process) or self._at_home(process):
                        found.append(process)
                    else:
                        children.setdefault(process.ppid(), []).append(process)
        for guardian in guardians:
            found += children.pop(guardian, [])
        for process in found:
            found += children.pop(process.pid, [])
        return found

    def survivors(
        self, guardians: Collection[int], spared: Collection[int], grace: float
    ) -> list[str]:
        """The command lines of what is still running once those on their way out have had time."""
        deadline = time.monotonic() + grace
        while left := [p for p in self.living(guardians) if not _is_spared(p, spared)]:
            if time.monotonic() >= deadline:
                break
            time.sleep(_POLL_SECS)  # Only a parent is told when a process ends.
        return list(_describe(left))

    def sweep(self, guardians: Collection[int]) -> None:
        deadline = time.monotonic() + 30
        while left := self.living(guardians):
            if time.monotonic() > deadline:
                raise ClivetError(f"these cannot be killed: {'; '.join(_describe(left))}")
            for process in left:
                with contextlib.suppress(psutil.Error):
                    process.kill()
            time.sleep(_POLL_SECS)

    def _is_marked(self, process: psutil.Process) -> bool:
        if sys.platform == "linux":
            with contextlib.suppress(psutil.AccessDenied):
                return process.rlimit(psutil.RLIMIT_LOCKS)[0] == self._mark
        return False

    def _at_home(self, process: psutil.Process) -> bool:
        try:
            return process.environ().get("HOME") == self._home
        except psutil.AccessDenied:
            return False


def descendants(pid: int) -> list[int]:
    return [child.pid for child in psutil.Process(pid).children(recursive=True)]


def _is_spared(process: psutil.Process, spared: Collection[int]) -> bool:
    """A daemon has a keeper ready for its next task. Whatever a keeper holds is still counted."""
    try:
        return process.pid in spared or (process.ppid() in spared and is_keeper(process.cmdline()))
    except psutil.Error:
        return False


def _describe(processes: Iterable[psutil.Process]) -> Iterable[str]:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            yield " ".join(process.cmdline())[:200] or process.name()
