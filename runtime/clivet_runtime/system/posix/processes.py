"""The owner's side of a keeper."""

import asyncio
import contextlib
import functools
import marshal
import os
import resource
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping
from typing import Any

from clivet_runtime.system.paths import command, private_dir
from clivet_runtime.system.tree import GRACE_SECS, KILL_SECS, Tree

assert sys.platform != "win32"

_OPEN_FILES = 10240  # OPEN_MAX, above which macOS refuses
# The keeper needs psutil, and so `site`, only where it cannot be a subreaper.
_KEEPER = [
    sys.executable,
    "-IS" if sys.platform == "linux" else "-P",
    os.path.join(os.path.dirname(__file__), "keeper.py"),
]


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
    def __init__(self, records: str | None, limit: int) -> None:
        self.mark = os.urandom(16).hex()
        self._record = records and os.path.join(records, self.mark)
        self.stdout, self.stderr = asyncio.StreamReader(limit), asyncio.StreamReader(limit)
        self._outputs = [_Output(self.stdout), _Output(self.stderr)]
        self._resources = contextlib.ExitStack()

    async def launch(self, argv: list[str], cwd: str, env: Mapping[str, str]) -> None:
        """Start the keeper, and through it the program."""
        orders = _orders(argv, cwd, {**env, "DISPATCH_TREE": self.mark})
        try:
            await self._start_keeper()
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

    async def _start_keeper(self) -> None:
        if self._record:
            private_dir(os.path.dirname(self._record))
            os.close(os.open(self._record, os.O_CREAT | os.O_WRONLY, 0o600))
        ours, theirs = socket.socketpair()
        self._socket = self._resources.enter_context(ours)
        with theirs:
            keeper = subprocess.Popen(
                [*_KEEPER, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                env={**os.environ, "DISPATCH_TREE": self.mark},
                start_new_session=True,
            )
        self._resources.callback(self._dismiss, keeper)
        for pipe in filter(None, (keeper.stdin, keeper.stdout, keeper.stderr)):
            self._resources.enter_context(pipe)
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

    def _dismiss(self, keeper: subprocess.Popen[bytes]) -> None:
        """Collect the keeper. It blocks only if our task was cancelled with the tree alive."""
        with contextlib.suppress(OSError):
            self._socket.send(b"0 0\n")
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        with contextlib.suppress(subprocess.TimeoutExpired):
            keeper.wait(GRACE_SECS)
            if self._record:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(self._record)

    async def _follow(self) -> int:
        with self._resources:
            report = b""
            with contextlib.suppress(ConnectionError):
                report = await self._reports.readline()
            if not report:
                await asyncio.to_thread(_kill_marked, self.mark)
            # A process outside the tree may have been handed one of the pipes.
            await asyncio.wait([output.closed for output in self._outputs], timeout=GRACE_SECS)
        return int(report.split()[1]) if report else -signal.SIGKILL

    def _terminate(self, grace: float, program_grace: float) -> None:
        with contextlib.suppress(OSError):
            self._socket.send(f"{grace} {program_grace}\n".encode("ascii"))


def _abort(transport: asyncio.WriteTransport) -> None:
    if not transport.is_closing() or transport.get_write_buffer_size():
        transport.abort()


def _orders(argv: list[str], cwd: str, env: Mapping[str, str]) -> bytes:
    words = [os.fsencode(word) for word in (*command(argv[0], env), *argv[1:])]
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
    argv: list[str], cwd: str, env: Mapping[str, str], records: str | None, limit: int
) -> Tree:
    tree = KeptTree(records, limit)
    await tree.launch(argv, cwd, env)
    return tree


def sweep(records: str) -> None:
    for mark in os.listdir(records) if os.path.isdir(records) else ():
        _kill_marked(mark)
        os.unlink(os.path.join(records, mark))
