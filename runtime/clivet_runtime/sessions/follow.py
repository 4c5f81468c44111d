"""Following a log that is still being written, and that its CLI may move or rewrite."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from clivet_runtime.clis.events import Damage, Event
from clivet_runtime.clis.logs import Batch, Segment
from clivet_runtime.sessions import files
from clivet_runtime.sessions.records import PAUSE, is_piece
lazy from clivet_runtime.clis.transport import Message, decode

# Finding a log costs far more than looking at its size.
_WAITS_PER_SEARCH = 10


class Cursor:
    """Reads each new whole line of a file once. The file need not exist yet."""

    def __init__(self, path: Path, start: int | None = None) -> None:
        """Without `start`, it begins at the file's present end."""
        self._path = path
        self._position = _size(path) if start is None else start
        self._last = b""
        self.lost = False
        """Whether the file has been rewritten, so that it no longer goes on from here."""

    def batches(self) -> Iterator[Batch]:
        # Reading the last line again shows whether the file still goes on from it.
        rest = Segment(self._path, self._position - len(self._last))
        batches = files.batches_of([rest], Damage())
        self.lost = bool(self._last) and next(batches, None) != [self._last]
        for lines in () if self.lost else batches:
            if not (lines[-1].endswith(b"\n") or is_piece(lines[-1])):
                break  # An unfinished line is a batch of its own.
            self._position += sum(map(len, lines))
            self._last = lines[-1]
            yield lines

    def records(self, marker: bytes) -> list[Message]:
        """The new lines that hold the marker."""
        return [decode(line) for lines in self.batches() for line in lines if marker in line]


def growing_batches(
    parts: list[Segment], damage: Damage, moved: Callable[[], bool], wait: Callable[[], object]
) -> Iterator[Batch]:
    """Whole lines, with PAUSE on catching up. Ends only when the log has moved or is rewritten."""
    *earlier, current = parts
    yield from files.batches_of(earlier, damage)
    cursor = Cursor(current.path, current.start)
    seen = _state(current.path)
    while True:
        yield from cursor.batches()
        if cursor.lost:
            return
        yield [PAUSE]
        waits = 0
        while (now := _state(current.path)) == seen:
            wait()
            waits += 1
            if waits % _WAITS_PER_SEARCH == 0 and moved():
                return
        if now and not (seen and now.identity == seen.identity and now.size > seen.size):
            return  # Whatever has happened to the file, it has not simply grown.
        seen = now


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


class _State(NamedTuple):
    identity: tuple[int, int]
    size: int
    changed: int


def _state(path: Path) -> _State | None:
    with suppress(OSError):
        status = path.stat()
        return _State((status.st_dev, status.st_ino), status.st_size, status.st_mtime_ns)
    return None


def _size(path: Path) -> int:
    return state.size if (state := _state(path)) else 0
