"""Accept our own logon's connections on a named pipe.

asyncio's own pipe server cannot set an access list or refuse remote clients, so this one makes
the instances itself and hands each to the proactor loop.
"""

import asyncio
import contextlib
import os
import sys
from asyncio import windows_utils
from collections.abc import Awaitable, Callable
from typing import Any

import win32pipe

from clivet_runtime.system.peer import Peer
from clivet_runtime.system.windows import proactor, tokens
from clivet_runtime.system.windows.errors import as_os_error

assert sys.platform == "win32"

_FILE_FLAG_FIRST_PIPE_INSTANCE = 0x00080000
_FILE_FLAG_OVERLAPPED = 0x40000000
_PIPE_REJECT_REMOTE_CLIENTS = 0x8
_FILE_CREATE_PIPE_INSTANCE = 0x4
_READ_AND_WRITE = 0x12019F & ~_FILE_CREATE_PIPE_INSTANCE  # FILE_GENERIC_READ | FILE_GENERIC_WRITE


def _instance(name: str, *, first: bool = False) -> windows_utils.PipeHandle:
    ours = tokens.token_of(os.getpid())
    # Talking takes our logon. Serving takes our user too, which a restricted token cannot use
    # for writing: a sandboxed command can connect, but cannot add an instance of its own.
    access = (
        f"D:P(A;;{_READ_AND_WRITE:#x};;;{ours.logon})"
        f"(A;;{_FILE_CREATE_PIPE_INSTANCE:#x};;;{ours.user})"
    )
    with as_os_error():
        handle: Any = win32pipe.CreateNamedPipe(
            name,
            win32pipe.PIPE_ACCESS_DUPLEX
            | _FILE_FLAG_OVERLAPPED
            | (_FILE_FLAG_FIRST_PIPE_INSTANCE if first else 0),
            win32pipe.PIPE_TYPE_BYTE | _PIPE_REJECT_REMOTE_CLIENTS,
            win32pipe.PIPE_UNLIMITED_INSTANCES,
            1 << 16,
            1 << 16,
            0,
            tokens.security_attributes(access),
        )
    return windows_utils.PipeHandle(handle.Detach())


async def listen(
    path: str, protocol: Callable[[], asyncio.Protocol]
) -> Callable[[], Awaitable[None]]:
    """Start accepting, and return the function that stops it."""
    name = rf"\\.\pipe\dispatch-{os.urandom(16).hex()}"
    waiting = _instance(name, first=True)

    async def accept() -> None:
        nonlocal waiting
        while True:
            # A client that has already left is an error here; `identify` or the handler drops it.
            with contextlib.suppress(ConnectionError):
                await proactor.accept(waiting)
            # The next instance comes first: with none, the name would be free for anyone.
            pipe, waiting = waiting, _instance(name)
            proactor.attach(pipe, protocol())

    async def close() -> None:
        accepting.cancel()
        waiting.close()
        # Emptied, because opening a file that is being deleted is "access denied".
        with contextlib.suppress(OSError):
            os.truncate(path, 0)

    with open(path, "w", encoding="ascii") as file:
        file.write(name)
    accepting = asyncio.create_task(accept())
    return close


def identify(writer: asyncio.StreamWriter) -> Peer | None:
    """The client, or None if it is another user's or has already left."""
    try:
        with as_os_error():
            pid = win32pipe.GetNamedPipeClientProcessId(writer.get_extra_info("pipe").fileno())
    except OSError, ValueError:
        return None
    try:
        theirs, ours = tokens.token_of(pid), tokens.token_of(os.getpid())
    except OSError:
        return Peer(pid, sandboxed=True)  # The access list has shown that it is of our logon.
    if theirs.user != ours.user:
        return None
    # By this rule an ordinary client cannot have an elevated daemon start things for it.
    return Peer(pid, theirs.restricted > ours.restricted or theirs.integrity < ours.integrity)
