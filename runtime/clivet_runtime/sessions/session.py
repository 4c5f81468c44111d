"""One conversation, however many files hold it."""

import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, cast

from clivet_runtime import clis
from clivet_runtime.clis.events import KINDS, Damage, Event, Header, Kind, LogError
from clivet_runtime.clis.logs import Batch, Files, Segment
from clivet_runtime.sessions import files
from clivet_runtime.sessions.follow import growing_batches, once_each
from clivet_runtime.sessions.records import MAX_RECORD_BYTES, decode_whole

DEFAULT_EVENTS = 20
DEFAULT_WINDOW_BYTES = 1 << 20
_HEAD_BYTES = 256 << 10
FOLLOW_SECONDS = 0.1


@dataclass
class Transcript:
    """The events of a session, and how far they can be trusted."""

    events: list[Event] = field(default_factory=list)
    header: Header = field(default_factory=Header)
    damage: Damage = field(default_factory=Damage)
    truncated: bool = False
    """Whether the start of the log was left unread."""

    @property
    def turns(self) -> int:
        """How many turns were recognised, an open one included."""
        return self.events[-1].turn if self.events else 0

    @property
    def mid_turn(self) -> bool:
        """Whether the last turn has no end: it is still going, or its process was killed."""
        last_turn = takewhile(lambda event: event.turn == self.turns, reversed(self.events))
        return self.turns > 0 and all(event.kind != "turn_end" for event in last_turn)

    @property
    def settled(self) -> bool:
        """Whether the last turn has ended and no line is half written."""
        return self.turns > 0 and not self.mid_turn and not self.damage.unfinished


@dataclass(frozen=True)
class Session:
    """Reading counts damage and never raises for it, so look at `Transcript.damage`."""

    cli: str
    id: str
    home: Path
    path: Path
    """The file that the CLI was appending to when the session was found."""

    def read(self) -> Transcript:
        """Every event so far."""
        transcript = Transcript()
        transcript.events += self.stream(transcript)
        return transcript

    def stream(self, summary: Transcript | None = None) -> Iterator[Event]:
        """Every event so far, one at a time. Header and damage go into `summary`."""
        summary = summary or Transcript()
        summary.header = self._store.header(self.path)
        return self._parse(files.batches_of(self._segments(), summary.damage), summary)

    def tail(
        self,
        limit: int = DEFAULT_EVENTS,
        kinds: Collection[Kind] = KINDS,
        window: int = DEFAULT_WINDOW_BYTES,
    ) -> Transcript:
        """The last events within `window` bytes of the end, at a cost that ignores the log's size.

        Where one record fills much of the window, the window widens to see past it.
        """
        return self._tail(limit, kinds, window)[0]

    def ending(self) -> Transcript:
        """The last few events, however much bookkeeping follows them.

        Raises LogError if the log holds no turn at all, which is how a new format would show.
        """
        transcript = self.tail()
        if not transcript.turns and transcript.truncated:
            transcript = Transcript(truncated=True)
            transcript.events += deque(self.stream(transcript), DEFAULT_EVENTS)
        if not transcript.turns:
            detail = f"; it has {transcript.damage}" if str(transcript.damage) else ""
            raise LogError(f"no turn was recognised in {self.path}{detail}")
        return transcript

    def follow(
        self,
        summary: Transcript | None = None,
        limit: int = DEFAULT_EVENTS,
        kinds: Collection[Kind] = KINDS,
        window: int | None = DEFAULT_WINDOW_BYTES,
        wait: Callable[[], object] = lambda: time.sleep(FOLLOW_SECONDS),
    ) -> Iterator[Event]:
        """The last `limit` events (all, with no `window`), then each new one as it is written.

        Calls `wait` whenever it has caught up, and goes on until that raises.
        """
        summary = summary or Transcript()
        segments = self._segments()
        parts = segments if window is None else self._tail(limit, kinds, window)[1]
        start = self._summary(parts, segments)
        summary.header, summary.truncated = start.header, start.truncated
        skip = 0
        if window is not None:
            backlog = self._parse(files.batches_of(parts, start.damage), start)
            skip = max(0, sum(event.kind in kinds for event in backlog) - limit)
        events = once_each(self._readings(parts, summary, wait), start.truncated)
        return islice((event for event in events if event.kind in kinds), skip, None)

    def head(self) -> Transcript:
        """The header as the log's start gives it, and the first event, usually the first prompt."""
        transcript = Transcript(header=self._store.header(self.path))
        start = Segment(self._segments()[0].path, 0, _HEAD_BYTES)
        if first := next(self._parse(files.batches_of([start], Damage()), transcript), None):
            transcript.events.append(first)
        return transcript

    def glance(self) -> Transcript:
        """Like `head`, but with the latest model, if the log names one near its end."""
        transcript, latest = self.head(), Transcript()
        for line in files.last_lines_with(self.path, clis.get(self.cli).sessions.format.MODEL_MARK):
            deque(self._parse([[line]], latest), 0)
            if latest.header.model:
                transcript.header.model = latest.header.model
                break
        return transcript

    def records(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Every readable record in full, bookkeeping included, with a name for its type."""
        type_of = clis.get(self.cli).sessions.format.type_of
        for line in self._lines():
            if isinstance(record := decode_whole(line), dict):
                yield type_of(record), record

    def size(self) -> int:
        """The bytes on disk of all the conversation's files."""
        total = 0
        for segment in self._segments():
            with suppress(OSError):
                total += segment.path.stat().st_size
        return total

    def changed(self) -> float:
        """When it was last written to, in seconds since 1970. 0 if it is gone."""
        with suppress(OSError):
            return self.path.stat().st_mtime
        return 0.0

    def revision(self) -> object:
        """A value that stays the same for as long as there is nothing new to read."""
        status = self.path.stat()
        return self.path, status.st_ino, status.st_size, status.st_mtime_ns

    def markers(self) -> list[str]:
        """What is special about the way it is stored."""
        return self._store.markers(self.path)

    def children(self) -> list[Session]:
        """The CLI's own sub-agents of this session, oldest first."""
        found = self._store.children(self.home, self.path)
        return [Session(self.cli, id, self.home, log) for id, log in found]

    def holders(self) -> list[int]:
        """The ids of the live processes that have the session open."""
        return self._store.holders(self.home, self.id, self.path)

    def mark(self) -> str:
        """A short text that stands for the present end of the log."""
        end, last = files.length_of(self.path), self.tail(1).events
        moment = (last and last[0].time) or ""
        return f"{end},{files.checksum_before(self.path, end)},{moment} {Segment(self.path).name}"

    def since(self, mark: str) -> Iterator[Event]:
        """The events written after `mark`. Raises LogError if the log has lost its place."""
        place, _, name = mark.partition(" ")
        offset, _, proof = place.partition(",")
        checksum, _, moment = proof.partition(",")
        segments, start = self._segments(), int(offset)
        for index, segment in enumerate(segments):
            if segment.name != name:
                continue
            if moment and files.checksum_before(segment.path, start) != checksum:
                # A rewrite, such as `codex migrate-rollouts`, moves the records but keeps times.
                return _after(moment, self.stream())
            if start <= (segment.end or files.length_of(segment.path)):
                parts = [segment._replace(start=start), *segments[index + 1 :]]
                summary = self._summary(parts, segments)
                return self._parse(files.batches_of(parts, summary.damage), summary)
        raise LogError(f"the log of {self.cli} session {self.id} was rewritten")

    def has_turn_since(self, mark: str) -> bool:
        """Whether a turn was added or taken back after `mark`. Moving or compressing is neither."""
        try:
            return any(
                event.turn and event.kind in ("user", "notice") for event in self.since(mark)
            )
        except LogError:
            return True

    @property
    def _store(self) -> Files:
        return cast("Files", clis.get(self.cli).sessions.store)

    def _lines(self) -> Iterable[bytes]:
        return files.lines_of(self._segments())

    def _segments(self) -> list[Segment]:
        return self._store.segments(self.home, self.path)

    def _readings(
        self, parts: list[Segment], summary: Transcript, wait: Callable[[], object]
    ) -> Iterator[Iterator[Event]]:
        """Follow `parts`, and after each move or rewrite the whole log from its start."""
        store, path = self._store, self.path

        def latest() -> Path:
            return store.locate(self.home, self.id) or path

        def moved() -> bool:
            return latest() != path

        while True:
            yield self._parse(growing_batches(parts, summary.damage, moved, wait), summary)
            path = latest()
            parts = store.segments(self.home, path)
            summary.header, summary.damage = store.header(path), Damage()

    def _tail(
        self, limit: int, kinds: Collection[Kind], window: int
    ) -> tuple[Transcript, list[Segment]]:
        segments = self._segments()
        budget = window
        while True:
            parts, cut = files.window_of(segments, budget)
            transcript = self._summary(parts, segments)
            events = self._parse(files.batches_of(parts, transcript.damage), transcript)
            transcript.events += deque((e for e in events if e.kind in kinds), limit)
            if len(transcript.events) >= limit or cut < window // 2 or budget > MAX_RECORD_BYTES:
                return transcript, parts
            budget *= 2

    def _summary(self, parts: list[Segment], segments: list[Segment]) -> Transcript:
        """An empty transcript for `parts`, with what the unread start has to say."""
        if parts == segments:
            return Transcript(header=self._store.header(self.path))
        return Transcript(header=self.head().header, truncated=True)

    def _parse(self, batches: Iterable[Batch], summary: Transcript) -> Iterator[Event]:
        return clis.get(self.cli).sessions.format.parse(batches, summary.header, summary.damage)


def _after(moment: str, events: Iterable[Event]) -> Iterator[Event]:
    """The events that follow the last one of that time, which must still be there."""
    found = False
    for event in events:
        if event.time == moment:
            found = True
        elif found and (event.time or "") > moment:
            yield event
    if not found:
        raise LogError("the log was rewritten, and no longer holds its last known event")
