"""A latch as a named pipe, whose default access list lets even a sandbox's own user read it."""

import _winapi
import contextlib
import os
import shlex
import sys
import threading
from collections.abc import Callable
from pathlib import Path

import win32event

assert sys.platform == "win32"

_PIPE_REJECT_REMOTE_CLIENTS = 0x8
# No one way to read a pipe works in Git Bash, PowerShell and cmd.exe, so Python does it.
_SCRIPT = """\
import time
while True:
    try:
        open({name!r}, "rb", buffering=0).read(1)
    except FileNotFoundError:
        pass  # The latch is open already.
    except OSError:
        time.sleep(0.02)  # Another command waits, and a pipe takes one at a time.
        continue
    break
print("open")
"""


class Latch:
    def __init__(self, path: Path, on_arrival: Callable[[], object]) -> None:
        # Not a venv's launcher: killing that would leave the reader alive for a moment.
        python = Path(sys.base_prefix, "python.exe")
        self.command = shlex.join([python.as_posix(), "-IS", path.as_posix()])
        name = rf"\\.\pipe\latch-{os.urandom(16).hex()}"
        path.write_text(_SCRIPT.format(name=name), encoding="ascii")
        mode = _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED
        self._pipe = _winapi.CreateNamedPipe(
            name, mode, _PIPE_REJECT_REMOTE_CLIENTS, 1, 64, 64, 0, _winapi.NULL
        )
        self._nobody = threading.Event()
        self._nobody.set()
        self._closing = win32event.CreateEvent(None, True, False, None)
        self._doorman = threading.Thread(target=self._attend, args=[on_arrival], daemon=True)
        self._doorman.start()

    @property
    def waiting(self) -> bool:
        return not self.abandoned(0)

    def abandoned(self, timeout: float) -> bool:
        return self._nobody.wait(timeout)

    def open(self, timeout: float) -> bool:
        if passed := self.waiting:
            try:
                _winapi.WriteFile(self._pipe, b"\n", overlapped=True)[0].GetOverlappedResult(True)
                self.abandoned(timeout)
            except BrokenPipeError:
                passed = False
        self.close()
        return passed

    def close(self) -> None:
        win32event.SetEvent(self._closing)
        self._doorman.join()
        if self._pipe:
            _winapi.CloseHandle(self._pipe)
            self._pipe = _winapi.NULL

    def _attend(self, on_arrival: Callable[[], object]) -> None:
        # Windows cancels the pending operations of a thread that ends, so this one sees them out.
        with contextlib.suppress(BrokenPipeError):  # The command came and went at once.
            if not self._finish(_winapi.ConnectNamedPipe(self._pipe, overlapped=True)):
                return
        self._nobody.clear()
        on_arrival()
        with contextlib.suppress(BrokenPipeError):
            # The command never writes, so this read ends only when it has gone.
            self._finish(_winapi.ReadFile(self._pipe, 1, overlapped=True)[0])
        self._nobody.set()

    def _finish(self, operation: _winapi.Overlapped) -> bool:
        """Wait for the operation, or for `close`. Say whether it was the operation."""
        events = [operation.event, int(self._closing)]
        if _winapi.WaitForMultipleObjects(events, False, _winapi.INFINITE) == _winapi.WAIT_OBJECT_0:
            return True
        operation.cancel()
        operation.GetOverlappedResult(True)
        return False
