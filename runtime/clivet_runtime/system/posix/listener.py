"""Accept our own user's connections on a Unix socket."""

import asyncio
import contextlib
import os
import socket
import sys
from collections.abc import Awaitable, Callable

from clivet_runtime.system.peer import Peer
from clivet_runtime.system.posix import channel
from clivet_runtime.system.posix.confinement import is_sandboxed

assert sys.platform != "win32"

_ACCEPT_STEPS = 8  # Turns of the loop. From a waiting connection to its handler takes four.


async def listen(
    path: str, protocol: Callable[[], asyncio.Protocol]
) -> Callable[[], Awaitable[None]]:
    """Start accepting, and return the function that stops it."""
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)
    with socket.socket(socket.AF_UNIX) as bound:
        channel.by_short_path(bound.bind, path)
        # create_unix_server would look the socket up by its short name, which is gone.
        server = await asyncio.get_running_loop().create_server(
            protocol, sock=bound.dup(), backlog=socket.SOMAXCONN
        )

    async def close() -> None:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
        # asyncio leaks a connection that it is half-way through accepting when its server closes.
        for _ in range(_ACCEPT_STEPS):
            await asyncio.sleep(0)
        server.close()

    return close


def identify(writer: asyncio.StreamWriter) -> Peer | None:
    """The client, or None if it is another user's or has already left."""
    sock = writer.get_extra_info("socket")
    try:
        pid, uid = channel.peer_pid(sock), channel.peer_user(sock)
    except OSError:
        return None
    return Peer(pid, is_sandboxed(pid)) if uid == os.geteuid() else None
