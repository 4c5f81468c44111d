"""A time limit that several waits share."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


class Deadline:
    """The time that is left to one run of a scenario."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._end = time.monotonic() + seconds

    def left(self) -> float:
        return max(0.0, self._end - time.monotonic())

    @contextmanager
    def within(self, seconds: float | None) -> Iterator[None]:
        """Give a block a time limit of its own. The shared time stands still meanwhile."""
        if seconds is None:
            yield
            return
        left, whole = self.left(), self.seconds
        self._end, self.seconds = time.monotonic() + seconds, seconds
        try:
            yield
        finally:
            self._end, self.seconds = time.monotonic() + left, whole

    def until(self, look: Callable[[], T | None], what: str) -> T:
        """Return the first true value of `look`, for things that send no event, such as a log."""
        pause = 0.002
        while not (found := look()):
            if not self.left():
                raise TimeoutError(what)
            time.sleep(min(pause, self.left()))
            pause = min(pause * 1.5, 0.05)
        return found
