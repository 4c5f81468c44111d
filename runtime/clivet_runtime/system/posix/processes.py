"""A process tree that is held by a keeper."""

import asyncio
import contextlib
import functools
import marshal
import os
import resource
import signal
import sys
from collections.abc import Mapping
from typing import Any

from clivet_runtime.system.paths import private_dir
from clivet_runtime.system.tree import GRACE_SECS, KILL_SECS, Tree

assert sys.platform != "win32"

from clivet_runtime.system.posix.reserve import Keeper, Reserve, is_keeper  # noqa: E402

__all__ = ["Reserve", "is_keeper", "start", "sweep"]

_OPEN_FILES = 10240  # OPEN_MAX, above which macOS refuses


class _Output(asyncio.StreamReaderProtocol):
    def __init__(self, reader: asyncio.StreamReader) -> None:
        super().__init__(reader)
        self.closed = asyncio.get_running_loop().create_future()

    async def attach(self, pipe: Any) -> asyncio.ReadTransport:
        return (await asyncio.get_running_loop().connect_read_pipe(lambda: self, pipe))[0]

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self.closed.set_result(None)


class KeptTree(Tree):
    def __init__(self, keeper: Keeper, records: str | None, limit: int) -> None:
        self._keeper = keeper
        self._record = records and os.path.join(records, keeper.mark)
        self.stdout, self.stderr = asyncio.StreamReader(limit), asyncio.StreamReader(limit)
        self._outputs = [_Output(self.stdout), _Output(self.stderr)]
        self._resources = contextlib.ExitStack()
        self._resources.callback(self._dismiss)

    async def launch(self, argv: list[str], cwd: str, env: Mapping[str, str]) -> None:
        """Have the keeper start the program."""
        try:
            orders = _orders(argv, cwd, {**env, "DISPATCH_TREE": self._keeper.mark})
            await self._connect()
            self._control.write(orders)
            match (await self._reports.readline()).split():
                case [b"started", pid]:
                    self.pid = int(pid)
                case [b"failed", number, step]:
                    culprit = cwd if step == b"cwd" else argv[0]
                    raise OSError(int(number), os.strerror(int(number)), culprit)
                case _:
                    said = (await self.stderr.read(4096)).decode("utf-8", "replace").strip()
                    raise OSError(f"the keeper of {argv[0]} did not start: {said}")
        except BaseException:
            self._resources.close()
            raise
        self._ended = asyncio.create_task(self._follow())

    async def _connect(self) -> None:
        if self._record:
            private_dir(os.path.dirname(self._record))
            os.close(os.open(self._record, os.O_CREAT | os.O_WRONLY, 0o600))
        keeper, ours = self._keeper.process, self._keeper.socket
        loop = asyncio.get_running_loop()
        self._reports, self._control = await asyncio.open_unix_connection(sock=ours)
        self._resources.callback(self._control.close)
        for output, source in zip(self._outputs, (keeper.stdout, keeper.stderr), strict=True):
            self._resources.callback((await output.attach(source)).close)
        writing, flow = await loop.connect_write_pipe(
            lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), keeper.stdin
        )
        self.stdin = asyncio.StreamWriter(writing, flow, None, loop)
        self._resources.callback(_abort, writing)

    def _dismiss(self) -> None:
        if self._keeper.close() and self._record:
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                os.unlink(self._record)

    async def _follow(self) -> int:
        with self._resources:
            report = b""
            with contextlib.suppress(ConnectionError):
                report = await self._reports.readline()
            if not report:
                await asyncio.to_thread(_kill_marked, self._keeper.mark)
            # A process outside the tree may have been handed one of the pipes.
            await asyncio.wait([output.closed for output in self._outputs], timeout=GRACE_SECS)
        return int(report.split()[1]) if report else -signal.SIGKILL

    def _terminate(self, grace: float, program_grace: float) -> None:
        self._keeper.stop(grace, program_grace)


def _abort(transport: asyncio.WriteTransport) -> None:
    if not transport.is_closing() or transport.get_write_buffer_size():
        transport.abort()


def _orders(argv: list[str], cwd: str, env: Mapping[str, str]) -> bytes:
    words = [os.fsencode(word) for word in argv]
    variables = {os.fsencode(name): os.fsencode(value) for name, value in env.items()}
    return marshal.dumps((words, os.fsencode(cwd), variables, GRACE_SECS, _allow_more_files()))


@functools.cache
def _allow_more_files() -> int | None:
    """macOS starts a process with room for 256, and a tree takes four. Returns the old limit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return None
    resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return soft


def _kill_marked(mark: str) -> None:
    from clivet_runtime.system.posix import marked  # psutil is slow to import, and rarely needed

    marked.kill(mark, KILL_SECS)


async def start(
    argv: list[str],
    cwd: str,
    env: Mapping[str, str],
    records: str | None,
    limit: int,
    reserve: Reserve | None,
) -> Tree:
    tree = KeptTree(reserve.take() if reserve else Keeper(), records, limit)
    await tree.launch(argv, cwd, env)
    return tree


def sweep(records: str) -> None:
    for mark in os.listdir(records) if os.path.isdir(records) else ():
        _kill_marked(mark)
        os.unlink(os.path.join(records, mark))
