"""Gates hold a command, or a model request, at a known point until the scenario lets it go."""

import asyncio
import threading
from concurrent.futures import Future
from pathlib import Path

from clivet.errors import CliError
from clivet_runtime.system.latch import Latch


class Gate:
    def __init__(self, name: str, path: Path) -> None:
        self.name = name
        self.path = path
        self.passed = False
        """Whether a command or a request got through."""
        self.by_model = False
        """Whether it was a model request that reached the gate, rather than a command."""
        self._reached = threading.Event()
        self._released: Future[None] = Future()
        self._held: set[threading.Event] = set()
        self._lock, self._closed = threading.Lock(), False
        self._latch = Latch(path, self._reached.set)
        self.command = self._latch.command

    @property
    def reached(self) -> bool:
        return self._reached.is_set()

    @property
    def waiting(self) -> bool:
        """Whether something stands at the gate now."""
        return bool(self._held) or self._latch.waiting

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
        with self._lock:
            if self._latch.open(timeout):
                self.passed = True
            elif not self.passed:  # An open latch would not tell of a command that comes later.
                self.path.unlink()
                late = threading.Thread(target=self._let_through, args=[timeout], daemon=True)
                self._latch = Latch(self.path, late.start)
            return self.passed

    def _let_through(self, timeout: float) -> None:
        with self._lock:
            if not self._closed:
                self.passed = True
                self._latch.open(timeout)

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
        with self._lock:
            self._closed = True
            self._latch.close()
