"""Connections to the Codex app-server that a host's thread lives on, or to one beside it."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator, Mapping
from pathlib import Path

lazy import aiohttp

from clivet_clis.codex import protocol
from clivet_runtime.clis.transport import AgentError, Channel, JsonRpc, Reader, Writer
from clivet_runtime.system import processes

SOCKET = Path("app-server-control", "app-server-control.sock")


class _Frames:
    """Presents a WebSocket with one message to a frame as the two ends of a pipe of lines."""

    def __init__(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        self._socket = socket
        self._outgoing: asyncio.Queue[bytes] = asyncio.Queue()

    async def read(self, _: int, /) -> bytes:
        frame = await self._socket.receive()
        # Only a text frame holds a string. Any other kind here means that the connection is over.
        return f"{frame.data}\n".encode() if isinstance(frame.data, str) else b""

    def write(self, data: bytes, /) -> None:
        self._outgoing.put_nowait(data)

    async def send_forever(self) -> None:
        # A lost connection also ends `read`, which fails whatever waits for an answer.
        with contextlib.suppress(ConnectionError):
            while True:
                await self._socket.send_str((await self._outgoing.get()).decode().rstrip())


@contextlib.asynccontextmanager
async def shared(home: Path) -> AsyncIterator[Channel | None]:
    """The server that terminal sessions share, or None if it is not running."""
    # The link's target is short enough for a socket address, however long the home's path is.
    address = os.path.realpath(home / SOCKET)
    if not Path(address).is_socket():
        yield None
        return
    async with aiohttp.ClientSession(connector=aiohttp.UnixConnector(address)) as http:
        try:
            socket = await http.ws_connect("http://localhost/", max_msg_size=0)
        except aiohttp.ClientError:
            yield None
            return
        async with socket:
            frames = _Frames(socket)
            sender = asyncio.create_task(frames.send_forever())
            try:
                yield await _greet(frames, frames)
            finally:
                sender.cancel()


@contextlib.asynccontextmanager
async def private(executable: str, home: Path, env: Mapping[str, str]) -> AsyncIterator[Channel]:
    """A short-lived server of our own. It shares the home's logs and queue, but no live thread."""
    argv = [executable, "app-server", "-c", "features.plugins=false"]
    try:
        tree = await processes.start(argv, str(home), env)
    except OSError as error:
        raise AgentError(f"cannot start {executable}: {error.strerror}") from error
    try:
        yield await _greet(tree.stdout, tree.stdin)
    finally:
        await asyncio.shield(tree.stop(1))


async def _greet(reader: Reader, writer: Writer) -> Channel:
    channel, dialect = Channel(reader, writer), JsonRpc()
    channel.listen(dialect, lambda _: None)
    await channel.request("initialize", protocol.introduction("dispatch"))
    channel.send(dialect.notification("initialized", {}))
    return channel
