"""Noticing that an agent has gone silent."""

import asyncio
from collections.abc import Callable

FIRST_ACTIVITY_SECS = 120


class Watchdog:
    """Calls `stalled(seconds)` once for each silence, and `stalled(None)` when that ends."""

    def __init__(self, limit: float, stalled: Callable[[float | None], None]) -> None:
        self._limit = limit
        self._stalled = stalled
        self._timer: asyncio.TimerHandle | None = None
        self._barked = False

    def await_first(self) -> None:
        """The agent has been given work. A CLI that is hung shows it sooner than a slow tool."""
        self._set(min(self._limit, FIRST_ACTIVITY_SECS))

    def feed(self) -> None:
        self.rest()
        self._set(self._limit)

    def rest(self) -> None:
        """Silence is expected now."""
        self.cancel()
        if self._barked:
            self._barked = False
            self._stalled(None)

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _set(self, seconds: float) -> None:
        self.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, self._bark, seconds)

    def _bark(self, seconds: float) -> None:
        if not self._barked:
            self._barked = True
            self._stalled(seconds)
