"""How long a survey waits. A busy machine gets longer, so that slowness is not taken for a hang."""

import asyncio
import os
import time
from collections.abc import Callable, Sequence

import psutil

from clivet.survey.place import Place

_QUIET_SECS = 12
_MOST_SECS = 120
_POLL_SECS = 0.02


def patience() -> float:
    crowding = psutil.getloadavg()[0] / (os.process_cpu_count() or 1)
    return min(_MOST_SECS, _QUIET_SECS * max(1, crowding / 2))


async def until(condition: Callable[[], object], give_up: Callable[[], bool]) -> bool:
    """Files and screens are changed by other processes, which tell nobody."""
    while not condition():
        if give_up():
            return bool(condition())
        await asyncio.sleep(_POLL_SECS)
    return True


async def traces(place: Place, patterns: Sequence[str]) -> None:
    """One that never comes shows in other facts, so this ends before the CLI counts as hung."""
    deadline = time.monotonic() + patience() / 2
    await until(lambda: all(map(place.has_trace, patterns)), lambda: time.monotonic() > deadline)
