"""Telling a pipe that will bring input from one that was only left open."""

import os
import sys
lazy import contextlib

lazy import psutil

if sys.platform == "win32":
    import msvcrt
    import time

    import pywintypes
    import win32pipe

    def _ready(fd: int, seconds: float) -> bool:
        end = time.monotonic() + seconds
        with contextlib.suppress(pywintypes.error):  # The writer has closed it.
            while not win32pipe.PeekNamedPipe(msvcrt.get_osfhandle(fd), 0)[1]:
                if time.monotonic() > end:
                    return False
                time.sleep(0.02)
        return True

else:
    import select

    def _ready(fd: int, seconds: float) -> bool:
        return bool(select.select([fd], [], [], seconds)[0])


SILENT_SECS = 3.0
_TOGETHER_SECS = 1.0


def speaks(fd: int) -> bool:
    """Wait for a byte or the end. False after a silence in which our pipeline did no work."""
    if _ready(fd, 0.1):
        return True
    # `make test | tail | dispatch ...` is silent for minutes, but not idle.
    before = _work_done()
    while not _ready(fd, SILENT_SECS):
        if before == (before := _work_done()):
            return False
    return True


def _work_done() -> dict[int, float]:
    """The CPU time of each process that may be working on our input."""
    times = {}
    for process in _pipeline():
        with contextlib.suppress(psutil.Error):
            for each in (process, *process.children(recursive=True)):
                times[each.pid] = sum(each.cpu_times()[:4])
    return times


def _pipeline() -> list[psutil.Process]:
    """The commands before us. Our own ancestors hold a pipe open without meaning to write."""
    me = psutil.Process()
    ours = {me.pid, *(parent.pid for parent in me.parents())}
    if sys.platform != "linux":
        return _started_with(me)
    outputs: dict[str, list[int]] = {}
    for pid in set(psutil.pids()) - ours:
        outputs.setdefault(_stream(pid, 1), []).append(pid)
    writers, readers = [], [me.pid]
    while readers:
        if (pipe := _stream(readers.pop(), 0)).startswith("pipe:"):
            readers += outputs.get(pipe, [])
            writers += outputs.pop(pipe, [])
    return [process for process in psutil.process_iter() if process.pid in writers]


def _stream(pid: int, fd: int) -> str:
    try:
        return os.readlink(f"/proc/{pid}/fd/{fd}")
    except OSError:
        return ""


def _started_with(me: psutil.Process) -> list[psutil.Process]:
    """Only Linux says who holds a pipe. Elsewhere: what our shell started just before us."""
    return [
        other
        for other in psutil.process_iter(["ppid", "create_time"])
        if other.info["ppid"] == me.ppid()
        and 0 < me.create_time() - (other.info["create_time"] or 0) < _TOGETHER_SECS
    ]
