"""Find a tree without its keeper's help, by the random mark in its environment.

This misses an orphan that shares no session with another member and shows no mark: one that
cleared its environment, or a program whose environment macOS hides. It serves macOS, and Linux
only when the keeper itself has been killed.
"""

import contextlib
import os
import sys
import time
from collections.abc import Container

import psutil

from clivet_runtime.errors import DispatchError

assert sys.platform != "win32"


def members(mark: str, known: Container[psutil.Process] = ()) -> list[psutil.Process]:
    """The live processes that are marked or known, their descendants and their sessions."""
    found: list[tuple[psutil.Process, int]] = []
    others: list[tuple[psutil.Process, int, int]] = []
    for pid in set(psutil.pids()) - {0, os.getpid()}:
        with contextlib.suppress(psutil.Error, OSError):
            process, session = psutil.Process(pid), os.getsid(pid)
            if process.status() == psutil.STATUS_ZOMBIE or process.uids().real != os.getuid():
                continue
            if process in known or _mark_of(process) == mark:
                found.append((process, session))
            else:
                others.append((process, session, process.ppid()))
    for member, shared in found:
        found += [(p, s) for p, s, parent in others if parent == member.pid or s == shared]
        others = [(p, s, parent) for p, s, parent in others if parent != member.pid and s != shared]
    return [process for process, _ in found]


def _mark_of(process: psutil.Process) -> str | None:
    try:
        return process.environ().get("DISPATCH_TREE")
    except psutil.AccessDenied:
        return None


def kill(mark: str, timeout: float) -> None:
    """Kill the tree and wait until it is gone."""
    # Frozen first: killing a parent would hide the child that it has just started.
    doomed: set[psutil.Process] = set()
    while fresh := set(members(mark, doomed)) - doomed:
        doomed |= fresh
        for process in fresh:
            with contextlib.suppress(psutil.Error):
                process.suspend()
    for process in doomed:
        with contextlib.suppress(psutil.Error):
            process.kill()
    deadline = time.monotonic() + timeout
    while left := [process.pid for process in doomed if _alive(process)]:
        if time.monotonic() > deadline:
            raise DispatchError(f"process {left[0]}, left by an earlier task, cannot be killed")
        time.sleep(0.005)


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
