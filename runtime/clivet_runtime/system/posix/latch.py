"""A latch as a FIFO, because reading one is allowed in every CLI's sandbox."""

import contextlib
import errno
import os
import select
import shlex
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

assert sys.platform != "win32"

_NEXT_LINE_SECS = 0.05


class Latch:
    def __init__(self, path: Path, on_arrival: Callable[[], object]) -> None:
        self.command = f"head -n 1 {shlex.quote(str(path))}"
        self._path = path
        self._writer: int | None = None
        self._closing = False
        os.mkfifo(path)
        self._admitting = threading.Thread(target=self._admit, args=[on_arrival], daemon=True)
        self._admitting.start()

    @property
    def waiting(self) -> bool:
        return not self.abandoned(0)

    def abandoned(self, timeout: float) -> bool:
        if self._writer is None:
            return True
        poll = select.poll()
        poll.register(self._writer, select.POLLHUP)
        return bool(poll.poll(timeout * 1000)) or not self._has_reader()

    def open(self, timeout: float) -> bool:
        passed = self.waiting
        self._stop_admitting()
        opened = self._path.with_name(f"{self._path.name}.open")
        opened.write_bytes(b"open\n")
        opened.replace(self._path)
        if passed and self._writer is not None:
            try:
                os.write(self._writer, b"open\n")
            except BrokenPipeError:
                passed = False
            # Each line lets one command through, and nothing tells how many are waiting.
            end = time.monotonic() + timeout
            with contextlib.suppress(BrokenPipeError):
                while not self.abandoned(_NEXT_LINE_SECS) and time.monotonic() < end:
                    os.write(self._writer, b"open\n")
        self.close()
        return passed

    def close(self) -> None:
        self._stop_admitting()
        if self._writer is not None:
            os.close(self._writer)
            self._writer = None

    def _has_reader(self) -> bool:
        """macOS's poll says nothing of a FIFO's readers, but opening one fails if it has none."""
        try:
            os.close(os.open(self._path, os.O_WRONLY | os.O_NONBLOCK))
        except OSError as error:
            return error.errno != errno.ENXIO
        return True

    def _admit(self, on_arrival: Callable[[], object]) -> None:
        self._writer = os.open(self._path, os.O_WRONLY)
        if not self._closing:
            on_arrival()

    def _stop_admitting(self) -> None:
        self._closing = True
        if self._admitting.is_alive():
            reader = os.open(self._path, os.O_RDONLY | os.O_NONBLOCK)
            self._admitting.join()
            os.close(reader)
