"""A latch as a named pipe, whose default access list lets even a sandbox's own user read it."""

import contextlib
import os
import shlex
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pywintypes
import win32event
import win32file
import win32pipe
import winerror

from clivet_runtime.system.windows.errors import as_os_error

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
        mode = win32pipe.PIPE_ACCESS_DUPLEX | win32file.FILE_FLAG_OVERLAPPED
        with as_os_error():
            self._pipe: Any = win32pipe.CreateNamedPipe(
                name,
                mode,
                _PIPE_REJECT_REMOTE_CLIENTS,
                1,
                64,
                64,
                0,
                pywintypes.SECURITY_ATTRIBUTES(),
            )
        self._nobody = threading.Event()
        self._nobody.set()
        self._closing = win32event.CreateEvent(None, True, False, None)
        self._attending = threading.Thread(target=self._attend, args=[on_arrival], daemon=True)
        self._attending.start()

    @property
    def waiting(self) -> bool:
        return not self.abandoned(0)

    def abandoned(self, timeout: float) -> bool:
        return self._nobody.wait(timeout)

    def open(self, timeout: float) -> bool:
        if passed := self.waiting:
            try:
                with as_os_error():
                    writing = _operation()
                    win32file.WriteFile(self._pipe, b"\n", writing)
                    win32file.GetOverlappedResult(self._pipe, writing, True)
                self.abandoned(timeout)
            except BrokenPipeError:
                passed = False
        self.close()
        return passed

    def close(self) -> None:
        win32event.SetEvent(self._closing)
        self._attending.join()
        self._pipe.Close()

    def _attend(self, on_arrival: Callable[[], object]) -> None:
        # Windows cancels the pending operations of a thread that ends, so this one sees them out.
        with contextlib.suppress(BrokenPipeError), as_os_error():  # It came and went at once.
            connecting = _operation()
            pending = (
                win32pipe.ConnectNamedPipe(self._pipe, connecting) == winerror.ERROR_IO_PENDING
            )
            if pending and not self._finish(connecting):
                return
        self._nobody.clear()
        on_arrival()
        with contextlib.suppress(BrokenPipeError), as_os_error():
            # The command never writes, so this read ends only when it has gone.
            reading, room = _operation(), win32file.AllocateReadBuffer(1)
            win32file.ReadFile(self._pipe, room, reading)
            self._finish(reading)
        self._nobody.set()

    def _finish(self, operation: Any) -> bool:
        """Wait for the operation, or for `close`. Say whether it was the operation."""
        events = [operation.hEvent, self._closing]
        first = win32event.WaitForMultipleObjects(events, False, win32event.INFINITE)
        if first == win32event.WAIT_OBJECT_0:
            return True
        win32file.CancelIo(self._pipe)
        win32event.WaitForSingleObject(operation.hEvent, win32event.INFINITE)
        return False


def _operation() -> Any:
    overlapped: Any = pywintypes.OVERLAPPED()
    overlapped.hEvent = win32event.CreateEvent(None, True, False, None)
    return overlapped
