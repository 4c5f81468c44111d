"""The client's end of a named pipe, which checks who is serving before it sends anything."""

import _winapi
import os
import sys
import time

import win32pipe

from clivet_runtime.system.windows import tokens
from clivet_runtime.system.windows.errors import as_os_error

assert sys.platform == "win32"

# GENERIC_WRITE would also ask for the right to serve, which a sandboxed client lacks.
_FILE_WRITE_DATA = 0x2
# SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION: the server may not act in our name.
_IDENTIFY_ONLY = 0x00110000
_BUSY_SECS = 30
_WAKE_MILLISECONDS = 250  # Ctrl-C does not interrupt a wait on a handle.
_ERROR_PIPE_NOT_CONNECTED = 233


def address(home: str | os.PathLike[str]) -> str:
    """The file that names the pipe. The name is random, so nobody can take it first."""
    return os.path.join(os.path.abspath(home), "run", "pipe")


class Channel:
    def __init__(self, path: str) -> None:
        with open(path, encoding="ascii") as file:
            name = file.read()
        if not name:
            raise ConnectionRefusedError(f"{path} names no pipe")
        self._pipe: int | None = _open(name)
        try:
            with as_os_error():
                pid = win32pipe.GetNamedPipeServerProcessId(self._pipe)
            theirs, ours = tokens.token_of(pid), tokens.token_of(os.getpid())
            if (
                theirs.user != ours.user
                or theirs.restricted > ours.restricted
                or theirs.integrity < min(ours.integrity, tokens.MEDIUM_INTEGRITY)
            ):
                raise PermissionError(
                    f"process {pid}, which is sandboxed or another user's, serves the pipe "
                    f"named in {path}; end it or delete that file"
                )
        except BaseException:
            self.close()
            raise

    def send(self, data: bytes) -> None:
        assert self._pipe is not None
        try:
            _finish(_winapi.WriteFile(self._pipe, data, overlapped=True)[0], None)
        except OSError as error:
            if error.winerror == _ERROR_PIPE_NOT_CONNECTED:
                raise BrokenPipeError(*error.args) from None
            raise

    def receive(self, timeout: float | None) -> bytes:
        assert self._pipe is not None
        try:
            reading, _ = _winapi.ReadFile(self._pipe, 1 << 16, overlapped=True)
            _finish(reading, timeout)
        except OSError as error:
            if error.winerror in (_winapi.ERROR_BROKEN_PIPE, _ERROR_PIPE_NOT_CONNECTED):
                return b""
            raise
        if not (data := reading.getbuffer()):
            raise TimeoutError("timed out")
        return data

    def close(self) -> None:
        if self._pipe is not None:
            _winapi.CloseHandle(self._pipe)
            self._pipe = None


def _open(name: str) -> int:
    deadline = time.monotonic() + _BUSY_SECS
    while True:
        try:
            return _winapi.CreateFile(
                name,
                _winapi.GENERIC_READ | _FILE_WRITE_DATA,
                0,
                _winapi.NULL,
                _winapi.OPEN_EXISTING,
                _winapi.FILE_FLAG_OVERLAPPED | _IDENTIFY_ONLY,
                _winapi.NULL,
            )
        except OSError as error:
            if error.winerror != _winapi.ERROR_PIPE_BUSY or time.monotonic() > deadline:
                raise
        try:
            _winapi.WaitNamedPipe(name, _WAKE_MILLISECONDS)
        except OSError as error:
            if error.winerror != _winapi.ERROR_SEM_TIMEOUT:
                raise


def _finish(operation: _winapi.Overlapped, timeout: float | None) -> None:
    """Wait for the operation, or cancel it. One that completes meanwhile keeps its data."""
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
    try:
        while (left := deadline - time.monotonic()) > 0:
            wait = int(min(left * 1000 + 1, _WAKE_MILLISECONDS))
            if _winapi.WaitForSingleObject(operation.event, wait) != _winapi.WAIT_TIMEOUT:
                break
    finally:
        operation.cancel()
        operation.GetOverlappedResult(True)
