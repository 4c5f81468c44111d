"""Gates hold a command, or a model request, at a known point until the scenario lets it go."""

import asyncio
import contextlib
import os
import select
import shlex
import threading
from concurrent.futures import Future
from pathlib import Path

from clivet.errors import CliError


class Gate:
    """A FIFO, because reading one is allowed in every CLI's sandbox."""

    def __init__(self, name: str, path: Path) -> None:
        self.name = name
        self.path = path
        self.command = f"head -n 1 {shlex.quote(str(path))}"
        self.passed = False
        """Whether a command or a request got through."""
        self.by_model = False
        """Whether it was a model request that reached the gate, rather than a command."""
        self._reached = threading.Event()
        self._released: Future[None] = Future()
        self._held: set[threading.Event] = set()
        self._writer: int | None = None
        os.mkfifo(path)
        self._doorman = threading.Thread(target=self._await_reader, daemon=True)
        self._doorman.start()

    @property
    def reached(self) -> bool:
        return self._reached.is_set()

    @property
    def waiting(self) -> bool:
        """Whether something stands at the gate now."""
        return bool(self._held) or (self._writer is not None and not self._reader_gone(0))

    def reach(self, timeout: float = 30) -> None:
        """Wait until something has come to the gate."""
        if not self._reached.wait(timeout):
            raise CliError(f"nothing reached the gate {self.name!r} within {timeout:g} s")

    def release(self, timeout: float = 30) -> bool:
        """Open the gate for good, and say whether what had reached it was alive to pass."""
        self.reach(timeout)
        if self._released.done():
            return self.passed
        held = list(self._held)
        self._released.set_result(None)
        for left in held:
            left.wait(timeout)
        if self._writer is not None:
            self._leave_open()
            with contextlib.suppress(BrokenPipeError):
                os.write(self._writer, b"open\n")
                self.passed = True
                self._reader_gone(timeout)
            self._close_writer()
        return self.passed

    async def hold(self) -> None:
        """Keep a model request at the gate."""
        left = threading.Event()
        self._held.add(left)
        self.by_model = True
        self._reached.set()
        try:
            await asyncio.shield(asyncio.wrap_future(self._released))
            self.passed = True
        finally:
            self._held.discard(left)
            left.set()

    def close(self) -> None:
        """Call this once the lab's processes are gone, or a waiting command would pass."""
        if self._doorman.is_alive():
            reader = os.open(self.path, os.O_RDONLY | os.O_NONBLOCK)
            self._doorman.join()
            os.close(reader)
        self._close_writer()

    def _await_reader(self) -> None:
        self._writer = os.open(self.path, os.O_WRONLY)
        self._reached.set()

    def _reader_gone(self, timeout: float) -> bool:
        assert self._writer is not None
        poll = select.poll()
        poll.register(self._writer, select.POLLHUP)
        return bool(poll.poll(timeout * 1000))

    def _leave_open(self) -> None:
        """Let a command that comes later pass at once."""
        opened = self.path.with_name(f"{self.path.name}.open")
        opened.write_bytes(b"open\n")
        opened.replace(self.path)

    def _close_writer(self) -> None:
        if self._writer is not None:
            os.close(self._writer)
            self._writer = None
