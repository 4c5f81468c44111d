"""A process tree as a job object, which Windows ends when its last handle closes."""

import asyncio
import contextlib
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import psutil
import win32api
import win32event
import win32job

from clivet_runtime.system.tree import GRACE_SECS, Tree
from clivet_runtime.system.windows.errors import as_os_error

assert sys.platform == "win32"

_CREATE_SUSPENDED = 0x4
_PROCESS_SET_QUOTA_AND_TERMINATE = 0x0101
_SYNCHRONIZE = 0x00100000


class _Streams(asyncio.subprocess.SubprocessStreamProtocol):
    """asyncio's own `wait` lasts until the pipes close, and a descendant can hold them open."""

    def __init__(self, limit: int) -> None:
        super().__init__(limit, asyncio.get_running_loop())
        self.exited, self.closed = asyncio.Event(), asyncio.Event()

    def process_exited(self) -> None:
        super().process_exited()
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()


class JobTree(Tree):
    def __init__(self, transport: asyncio.SubprocessTransport, streams: _Streams) -> None:
        assert streams.stdin and streams.stdout and streams.stderr
        self.stdin, self.stdout, self.stderr = streams.stdin, streams.stdout, streams.stderr
        self.pid = transport.get_pid()
        self._transport, self._streams = transport, streams
        self._job = _job_for(self.pid)
        # Started suspended, so that it has had no time to start anything outside the job.
        psutil.Process(self.pid).resume()
        self._ended = asyncio.create_task(self._follow())

    async def _follow(self) -> int:
        with contextlib.closing(self._transport), contextlib.closing(self._job):
            await self._streams.exited.wait()
            win32job.TerminateJobObject(self._job, 1)
            # A job's handle is not signalled when it empties, and its messages may be lost.
            pause = 0.001
            while self._occupied():
                await asyncio.sleep(pause := min(pause * 2, 0.5))
            self.stdin.close()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._streams.closed.wait(), GRACE_SECS)
        return self._transport.get_returncode() or 0

    def _occupied(self) -> bool:
        def query(kind: int) -> Any:
            return win32job.QueryInformationJobObject(self._job, kind)

        # pywin32 can spin for ever when it lists more processes than its first buffer holds.
        if query(win32job.JobObjectBasicAccountingInformation)["ActiveProcesses"] > 50:
            return True
        return any(map(_running, query(win32job.JobObjectBasicProcessIdList)))

    def _terminate(self, grace: float, program_grace: float) -> None:
        # Windows has no SIGTERM. The end of its input is the only polite way to ask.
        self.stdin.close()
        timer = asyncio.get_running_loop().call_later(program_grace, self._streams.exited.set)
        self._ended.add_done_callback(lambda _: timer.cancel())


def _running(pid: int) -> bool:
    """A job counts a dead process for as long as anyone holds a handle to it."""
    with contextlib.suppress(OSError), as_os_error():
        process = win32api.OpenProcess(_SYNCHRONIZE, False, pid)
        return bool(win32event.WaitForSingleObject(process, 0) == win32event.WAIT_TIMEOUT)
    return False


def _job_for(pid: int) -> Any:
    with as_os_error():
        job: Any = win32job.CreateJobObject(None, "")  # type: ignore[func-returns-value]
        kind = win32job.JobObjectExtendedLimitInformation
        limits = win32job.QueryInformationJobObject(job, kind)
        limits["BasicLimitInformation"]["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        win32job.SetInformationJobObject(job, kind, limits)
        process = win32api.OpenProcess(_PROCESS_SET_QUOTA_AND_TERMINATE, False, pid)
        win32job.AssignProcessToJobObject(job, process)
    return job


class Reserve:
    """A job is made in no time, so nothing is kept ready."""

    def close(self) -> None:
        pass


def is_keeper(argv: Sequence[str]) -> bool:
    return False


async def start(
    argv: list[str],
    cwd: str,
    env: Mapping[str, str],
    records: str | None,
    limit: int,
    reserve: Reserve | None,
) -> Tree:
    transport, streams = await asyncio.get_running_loop().subprocess_exec(
        lambda: _Streams(limit),
        *argv,
        cwd=cwd,
        env=env,
        creationflags=_CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW,
    )
    try:
        return JobTree(transport, streams)
    except BaseException:
        transport.close()
        raise


def sweep(records: str) -> None:
    """Nothing is ever left: the jobs closed with the process that held them."""
