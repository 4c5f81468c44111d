"""Following a log that is still being written, and that its CLI may move or rewrite."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from clivet_runtime.sessions import files
from clivet_runtime.sessions.events import Damage, Event
from clivet_runtime.sessions.files import Segment
from clivet_runtime.sessions.records import PAUSE, Batch, is_piece

# Finding a log costs far more than looking at its size.
_WAITS_PER_SEARCH = 10


def growing_batches(
    parts: list[Segment], damage: Damage, moved: Callable[[], bool], wait: Callable[[], object]
) -> Iterator[Batch]:
    """Whole lines, with PAUSE on catching up. Ends only when the log has moved or is rewritten."""
    *earlier, current = parts
    yield from files.batches_of(earlier, damage)
    position, last = current.start, b""
    while True:
        size = _size(current.path)
        # Reading the last line again shows whether the file still goes on from it.
        batches = files.batches_of([current._replace(start=position - len(last))], Damage())
        if last and next(batches, None) != [last]:
            return
        for lines in batches:
            if not (lines[-1].endswith(b"\n") or is_piece(lines[-1])):
                break  # An unfinished line is a batch of its own.
            position, last = position + sum(map(len, lines)), lines[-1]
            yield lines
        yield [PAUSE]
        waits = 0
        while _size(current.path) == size:
            wait()
            waits += 1
            if waits % _WAITS_PER_SEARCH == 0 and moved():
                return


def once_each(readings: Iterable[Iterable[Event]], truncated: bool) -> Iterator[Event]:
    """The first reading of a log, and then what each later one adds.

    A rewrite, such as `codex migrate-rollouts`, changes the records but keeps times and texts.
    If the first reading is `truncated`, what lies before it is left out of the later ones too.
    """
    given: set[int] = set()
    begins = None if truncated else ""
    for events in readings:
        known = frozenset(given)
        for event in events:
            if begins is None:
                begins = event.time or ""
            key = hash((event.stamp, event.kind, event.call, event.text))
            if not known or (key not in known and (event.time or begins) >= begins):
                given.add(key)
                yield event


def _size(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_size
    return -1
