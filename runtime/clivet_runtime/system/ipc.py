"""The client's end of the daemon's socket or pipe. Blocking, and almost free to import."""

import os
import sys
import time

if sys.platform == "win32":
    from clivet_runtime.system.windows.channel import Channel, address
else:
    from clivet_runtime.system.posix.channel import Channel, address

__all__ = ["Connection", "address", "connect"]


class Connection:
    """Lines to and from the daemon."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._buffer = bytearray()

    def send(self, data: bytes) -> None:
        """Send all of `data`. Raises ConnectionError if the daemon has gone."""
        self._channel.send(data)

    def readline(self, timeout: float | None = None) -> bytes:
        """The next line with its newline, or b"" once the daemon has closed the connection.

        Half a line before the end is dropped. After a TimeoutError, reading can go on.
        """
        deadline = None if timeout is None else time.monotonic() + timeout
        searched = 0
        while not (end := self._buffer.find(b"\n", searched) + 1):
            searched = len(self._buffer)
            left = None if deadline is None else max(deadline - time.monotonic(), 0.001)
            if not (data := self._channel.receive(left)):
                return b""
            self._buffer += data
        line = bytes(self._buffer[:end])
        del self._buffer[:end]
        return line

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Connection:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def connect(home: str | os.PathLike[str]) -> Connection | None:
    """Connect to the daemon of `home`, or return None if none is listening.

    Raises PermissionError if a sandbox forbids it, or if another user is serving.
    """
    try:
        return Connection(Channel(address(home)))
    except FileNotFoundError, ConnectionRefusedError, ProcessLookupError:
        return None
