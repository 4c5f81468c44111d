"""Waiting for something to become true, with no polling."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from typing import Any


class Changes:
    """A topic is a task's id or a caller."""

    def __init__(self) -> None:
        self._waiters: dict[str, set[asyncio.Future[None]]] = {}

    def notify(self, topics: Iterable[str]) -> None:
        for topic in topics:
            for waiter in self._waiters.get(topic, ()):
                if not waiter.done():
                    waiter.set_result(None)

    async def until(
        self,
        topics: Sequence[str],
        condition: Callable[[], object],
        timeout: float | None,
        abandon: asyncio.Future[Any] | None = None,
    ) -> bool:
        """False if the time ran out first, or `abandon` completed."""
        loop = asyncio.get_running_loop()
        deadline = None if timeout is None else loop.time() + timeout
        while not condition():
            left = None if deadline is None else deadline - loop.time()
            if (left is not None and left <= 0) or (abandon and abandon.done()):
                return False
            waiter: asyncio.Future[None] = loop.create_future()
            for topic in topics:
                self._waiters.setdefault(topic, set()).add(waiter)
            try:
                either = [waiter, abandon] if abandon else [waiter]
                await asyncio.wait(either, timeout=left, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for topic in set(topics):
                    self._waiters[topic].discard(waiter)
                    if not self._waiters[topic]:
                        del self._waiters[topic]
        return True
