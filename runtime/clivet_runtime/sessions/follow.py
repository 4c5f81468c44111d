"""The lines of a log that is still being written."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from clivet_runtime.sessions import files
from clivet_runtime.sessions.events import Damage
from clivet_runtime.sessions.files import Segment
from clivet_runtime.sessions.records import PAUSE, Batch, is_piece

# Finding a log costs far more than looking at its size.
_WAITS_PER_SEARCH = 10


def growing_batches(
    parts: list[Segment],
    damage: Damage,
    locate: Callable[[], Path | None],
    wait: Callable[[], object],
) -> Iterator[Batch]:
    """Whole lines without end, with PAUSE on catching up. Goes after a log that moves."""
    *earlier, current = parts
    yield from files.batches_of(earlier, damage)
    while True:
        seen = _size(current.path)
        position = current.start
        for lines in files.batches_of([current], Damage()):
            if not (lines[-1].endswith(b"\n") or is_piece(lines[-1])):
                break  # An unfinished line is a batch of its own.
            position += sum(map(len, lines))
            yield lines
        yield [PAUSE]
        current = _await_change(current._replace(start=position), seen, locate, wait)


def _await_change(
    current: Segment, seen: int, locate: Callable[[], Path | None], wait: Callable[[], object]
) -> Segment:
    while True:
        for _ in range(_WAITS_PER_SEARCH):
            wait()
            if _size(current.path) != seen:
                return current
        if (path := locate()) and path != current.path:
            moved = current._replace(path=path)
            return moved if moved.name == current.name else Segment(path)


def _size(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_size
    return -1
