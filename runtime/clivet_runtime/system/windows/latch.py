"""A latch as a named pipe, whose default access list lets even a sandbox's own user read it."""

import _winapi
import contextlib
import os
import shlex
import sys
import threading
from collections.abc import Callable
from pathlib import Path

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
        self._closed = False
        self._arrival = _winapi.ConnectNamedPipe(self._pipe, overlapped=True)
        self._departure: _winapi.Overlapped | None = None
        self._doorman = threading.Thread(target=self._admit, args=[on_arrival], daemon=True)
        self._doorman.start()

    @property
    def waiting(self) -> bool:
        return not self.abandoned(0)

    def abandoned(self, timeout: float) -> bool:
        if self._departure is None:
            return True
        waited = _winapi.WaitForSingleObject(self._departure.event, int(timeout * 1000))
        return waited != _winapi.WAIT_TIMEOUT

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
        if self._closed:
            return
        self._closed = True
        self._arrival.cancel()
        self._doorman.join()
        if self._departure:
            self._departure.cancel()
            with contextlib.suppress(BrokenPipeError):
                self._departure.GetOverlappedResult(True)
            self._departure = None
        _winapi.CloseHandle(self._pipe)

    def _admit(self, on_arrival: Callable[[], object]) -> None:
        _winapi.WaitForSingleObject(self._arrival.event, _winapi.INFINITE)
        if not self._closed:
            # The command never writes, so this read ends only when it has gone.
            with contextlib.suppress(BrokenPipeError):
                self._departure, _ = _winapi.ReadFile(self._pipe, 1, overlapped=True)
            on_arrival()
