"""The daemon's end of its socket or pipe."""

import asyncio
import contextlib
import os
import sys
from collections.abc import Awaitable, Callable

from clivet_runtime.system.ipc import address
from clivet_runtime.system.paths import private_dir
from clivet_runtime.system.peer import Peer

if sys.platform == "win32":
    from clivet_runtime.system.windows.listener import identify, listen
else:
    from clivet_runtime.system.posix.listener import identify, listen

__all__ = ["Handler", "Peer", "Server", "serve"]

Handler = Callable[[asyncio.StreamReader, asyncio.StreamWriter, Peer], Awaitable[None]]


class Server:
    def __init__(self, stop_listening: Callable[[], Awaitable[None]]) -> None:
        self._stop_listening: Callable[[], Awaitable[None]] | None = stop_listening

    async def close(self) -> None:
        """Accept no more connections. Those that are open carry on."""
        stop, self._stop_listening = self._stop_listening, None
        if stop:
            await stop()


async def serve(home: str | os.PathLike[str], handler: Handler, *, limit: int = 1 << 24) -> Server:
    """Run `handler` for each client of our own user, and close the connection when it returns.

    Hold the daemon's lock first: what an earlier daemon left at the address is replaced.
    `limit` is the longest line that the reader accepts.
    """
    running: set[asyncio.Task[None]] = set()

    async def attend(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            if peer := identify(writer):
                await handler(reader, writer, peer)

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # A task of our own, because asyncio's logs an error when it is cancelled at shutdown.
        task = asyncio.create_task(attend(reader, writer))
        running.add(task)
        task.add_done_callback(running.discard)

    def protocol() -> asyncio.Protocol:
        return asyncio.StreamReaderProtocol(asyncio.StreamReader(limit), accept)

    private_dir(os.path.dirname(address(home)))
    return Server(await listen(address(home), protocol))
