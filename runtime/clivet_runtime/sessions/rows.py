"""Sessions that are rows of a database, in place of files."""

import time
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import batched, islice
from pathlib import Path
from typing import cast
lazy import hashlib

import msgspec

from clivet_runtime import clis
from clivet_runtime.clis.events import KINDS, Damage, Event, Header, Kind, LogError
from clivet_runtime.clis.logs import Entry, Listed, Tables
from clivet_runtime.sessions.session import (
    DEFAULT_EVENTS,
    DEFAULT_WINDOW_BYTES,
    FOLLOW_SECONDS,
    Session,
    Transcript,
)
lazy from clivet_runtime.sessions import database

_BATCH_RECORDS = 128
_WAITS_PER_READING = 10


def session_at(cli: str, session_id: str, home: Path, log: Path) -> Session:
    """The session, in the form in which its CLI stores it."""
    kind = RowSession if isinstance(clis.get(cli).sessions.store, Rows) else Session
    return kind(cli, session_id, home, log)


@dataclass(frozen=True)
class Rows:
    """The `Store` of a CLI that has `Tables`: `Logs(Rows(tables), format)`."""

    tables: Tables

    def identify(self, log: Path) -> None:
        """A database's path names no one session."""

    def locate(self, home: Path, session_id: str) -> Path | None:
        return self.tables.file(home) if self.listed(home, session_id) else None

    def scan(self, home: Path) -> list[Entry]:
        file = str(self.tables.file(home))
        return [(each.updated, each.id, file) for each in self.listed(home, None)]

    def names(self, home: Path, entries: list[Entry]) -> dict[str, str]:
        return {each.id: each.name for each in self.listed(home, None) if each.name}

    def holders(self, home: Path, session_id: str, log: Path) -> list[int]:
        return self.tables.holders(home, session_id, log)

    def nudge_arguments(self, session_id: str, text: str, held: bool) -> list[str] | None:
        return self.tables.nudge_arguments(session_id, text, held)

    def listed(self, home: Path, session_id: str | None) -> list[Listed]:
        if not (file := self.tables.file(home)).exists():
            return []

        # A CLI makes the file a moment before it makes the tables.
        return database.query(
            file,
            lambda db: (
                list(self.tables.listed(db, session_id))
                if db.execute("select 1 from sqlite_master").fetchone()
                else []
            ),
        )


class RowSession(Session):
    """`path` is the database. A row has no offset and may change, so a place is an event's digest.

    Each reading takes the whole session, and no other.
    """

    def stream(self, summary: Transcript | None = None) -> Iterator[Event]:
        return self._events(summary or Transcript())

    def tail(
        self,
        limit: int = DEFAULT_EVENTS,
        kinds: Collection[Kind] = KINDS,
        window: int = DEFAULT_WINDOW_BYTES,
    ) -> Transcript:
        transcript = Transcript()
        transcript.events += deque((e for e in self.stream(transcript) if e.kind in kinds), limit)
        return transcript

    def follow(
        self,
        summary: Transcript | None = None,
        limit: int = DEFAULT_EVENTS,
        kinds: Collection[Kind] = KINDS,
        window: int | None = DEFAULT_WINDOW_BYTES,
        wait: Callable[[], object] = lambda: time.sleep(FOLLOW_SECONDS),
    ) -> Iterator[Event]:
        summary, given = summary or Transcript(), set[str]()
        backlog = None if window is None else limit
        while True:
            seen, summary.damage = database.revision(self.path), Damage()
            placed = dict(_placed(e for e in self.stream(summary) if e.kind in kinds))
            yield from deque((e for place, e in placed.items() if place not in given), backlog)
            given.update(placed)
            backlog = None
            # A commit can come to light after its last write, so a quiet file is read again too.
            for _ in range(_WAITS_PER_READING):
                wait()
                if database.revision(self.path) != seen:
                    break

    def head(self) -> Transcript:
        transcript = Transcript()
        transcript.events += islice(self._events(transcript, _BATCH_RECORDS), 1)
        return transcript

    def glance(self) -> Transcript:
        transcript, listed = self.head(), self._listed()
        transcript.header.model = (listed and listed.header.model) or transcript.header.model
        return transcript

    def size(self) -> int:
        """The bytes of its records."""
        return sum(map(len, self._lines()))

    def changed(self) -> float:
        return listed.updated if (listed := self._listed()) else 0.0

    def revision(self) -> object:
        return hash(tuple(self._lines()))

    def markers(self) -> list[str]:
        return list(listed.markers) if (listed := self._listed()) else []

    def children(self) -> list[Session]:
        every = self._rows.listed(self.home, None)
        own = (each.id for each in every if each.header.parent == self.id)
        return [RowSession(self.cli, id, self.home, self.path) for id in own]

    def mark(self) -> str:
        last = deque(_placed(self.stream()), 1)
        return last[0][0] if last else ""

    def since(self, mark: str) -> Iterator[Event]:
        events = _placed(self.stream())
        if mark and not any(place == mark for place, _ in events):
            raise LogError(f"the log of {self.cli} session {self.id} was rewritten")
        return (event for _, event in events)

    @property
    def _rows(self) -> Rows:
        return cast("Rows", clis.get(self.cli).sessions.store)

    def _listed(self) -> Listed | None:
        return next(iter(self._rows.listed(self.home, self.id)), None)

    def _lines(self, limit: int | None = None) -> list[bytes]:
        records = self._rows.tables.records
        found = database.query(self.path, lambda db: list(islice(records(db, self.id), limit)))
        return [record + b"\n" for record in found]

    def _events(self, summary: Transcript, limit: int | None = None) -> Iterator[Event]:
        try:
            listed, lines = self._listed(), self._lines(limit)
        except LogError:
            listed, lines = None, []
        summary.header = listed.header if listed else Header()
        summary.damage.missing += listed is None
        return self._parse(map(list, batched(lines, _BATCH_RECORDS, strict=False)), summary)


def _placed(events: Iterable[Event]) -> Iterator[tuple[str, Event]]:
    """Each event with a text that stays its own when other rows come, change or go."""
    repeats = Counter[str]()
    for event in events:
        facts = msgspec.json.encode((event.stamp, event.kind, event.call, event.text))
        digest = hashlib.sha256(facts).hexdigest()[:16]
        repeats[digest] += 1
        yield f"{digest},{repeats[digest]}", event
