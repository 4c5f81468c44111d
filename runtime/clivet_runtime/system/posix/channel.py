"""A Unix socket, however long its path, and the user at its other end."""

# `socket` would bring in `enum` and `selectors`, which cost as much as the rest of a call.
import _socket
import os
import sys
lazy import tempfile
lazy from collections.abc import Callable

assert sys.platform != "win32"


_MAX_PATH_BYTES = 103  # sun_path holds 104 bytes on macOS and 108 on Linux


def address(home: str | os.PathLike[str]) -> str:
    """Where the daemon of `home` listens. Nothing else is kept in that directory."""
    return os.path.join(os.path.abspath(home), "run", "socket")


def by_short_path(call: Callable[[str], None], path: str) -> None:
    """Call a socket's bind or connect with a name for `path` that fits in a socket address."""
    folder, name = os.path.split(path)
    if len(os.fsencode(path)) <= _MAX_PATH_BYTES:
        call(path)
    elif sys.platform == "linux":
        fd = os.open(folder, os.O_PATH | os.O_DIRECTORY)
        try:
            call(f"/proc/self/fd/{fd}/{name}")
        finally:
            os.close(fd)
    else:
        with tempfile.TemporaryDirectory(prefix="dispatch-") as private:
            os.symlink(folder, f"{private}/d")
            call(f"{private}/d/{name}")


if sys.platform == "linux":

    def peer_pid(sock: _socket.socket) -> int:
        return _ucred(sock)[0]

    def peer_user(sock: _socket.socket) -> int:
        return _ucred(sock)[1]

    def _ucred(sock: _socket.socket) -> memoryview[int]:
        return memoryview(sock.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)).cast("I")

else:
    # From <sys/un.h> and <sys/ucred.h>. A struct xucred starts with its version, then the uid.
    _SOL_LOCAL, _LOCAL_PEERCRED, _LOCAL_PEERPID, _XUCRED_BYTES = 0, 1, 2, 76

    def peer_pid(sock: _socket.socket) -> int:
        """Raises OSError once the other end has closed."""
        return sock.getsockopt(_SOL_LOCAL, _LOCAL_PEERPID)

    def peer_user(sock: _socket.socket) -> int:
        return memoryview(sock.getsockopt(_SOL_LOCAL, _LOCAL_PEERCRED, _XUCRED_BYTES)).cast("I")[1]


class Channel:
    def __init__(self, path: str) -> None:
        self._socket = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
        try:
            by_short_path(self._socket.connect, path)
            # A request carries the caller's environment, keys included.
            if peer_user(self._socket) != os.geteuid():
                raise PermissionError(f"another user is listening on {path}")
        except BaseException:
            self._socket.close()
            raise

    def send(self, data: bytes) -> None:
        self._socket.settimeout(None)
        self._socket.sendall(data)

    def receive(self, timeout: float | None) -> bytes:
        self._socket.settimeout(timeout)
        try:
            return self._socket.recv(1 << 16)
        except ConnectionResetError:
            return b""

    def close(self) -> None:
        self._socket.close()
