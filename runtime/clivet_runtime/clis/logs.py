"""What a CLI's folder supplies for its session logs: where they are, and how a record reads."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol
lazy from sqlite3 import Connection

from clivet_runtime.clis.events import Damage, Event, Header

COMPRESSED = ".zst"

Batch = list[bytes]
"""Lines that are decoded together, which is quicker than one by one.

A line above the reader's limit comes in pieces of that size, and each piece is a batch.
"""

Entry = tuple[float, str, str]
"""Time of last change, session id and log path, which is empty if only an index knows the session.

A plain tuple of plain values, because listing makes one for every session and shows a few.
"""

GOAL_STATUSES = ("active", "paused", "blocked", "usage_limited", "budget_limited", "complete")


class Segment(NamedTuple):
    """The part of one file that belongs to a conversation, in uncompressed bytes."""

    path: Path
    start: int = 0
    end: int | None = None

    @property
    def name(self) -> str:
        """Stays the same when the file is compressed or moved."""
        return self.path.name.removesuffix(COMPRESSED)


class Goal(NamedTuple):
    """An objective that the CLI keeps working on by itself."""

    session: str
    objective: str
    status: str
    tokens_used: int | None
    token_budget: int | None
    updated: float


class Store(Protocol):
    """Where a CLI's sessions are. `log` is the file that holds one, alone or with others."""

    def identify(self, log: Path) -> tuple[Path, str] | None:
        """The home and session id, if the path is named as this CLI names its logs."""

    def locate(self, home: Path, session_id: str) -> Path | None:
        """The file that the CLI writes the session to."""

    def scan(self, home: Path) -> Iterable[Entry]:
        """One entry for each session, without reading any conversation."""

    def names(self, home: Path, entries: list[Entry]) -> dict[str, str]:
        """The titles of those sessions that have one, by id."""

    def holders(self, home: Path, session_id: str, log: Path) -> list[int]:
        """The live processes that have the session open."""

    def nudge_arguments(self, session_id: str, text: str, held: bool) -> list[str] | None:
        """The CLI's arguments for giving the session a prompt, or None if there is no safe way."""


class Files(Store, Protocol):
    """Each session is one or more files of JSON lines."""

    def segments(self, home: Path, log: Path) -> list[Segment]:
        """The conversation's files, oldest first."""

    def header(self, log: Path) -> Header:
        """What is known of the session from outside its log."""

    def markers(self, log: Path) -> list[str]:
        """What is special about the way it is stored."""

    def children(self, home: Path, log: Path) -> list[tuple[str, Path]]:
        """The ids and logs of its native sub-agents, oldest first."""


class Listed(NamedTuple):
    """A session as a database lists it."""

    id: str
    updated: float
    name: str | None
    header: Header
    markers: tuple[str, ...] = ()


class Tables(Protocol):
    """Each session is rows of one SQLite database. `sessions.rows.Rows` makes a `Store` of this."""

    def file(self, home: Path) -> Path:
        """The database, which need not exist."""

    def listed(self, db: Connection, session_id: str | None) -> Iterable[Listed]:
        """That session, or with None every one, oldest first."""

    def records(self, db: Connection, session_id: str) -> Iterable[bytes]:
        """The conversation in order, as one JSON text for each of the `Format`'s records.

        Rows may change or go. So the format must give no event for one that is still being filled.
        """

    def holders(self, home: Path, session_id: str, log: Path) -> list[int]: ...
    def nudge_arguments(self, session_id: str, text: str, held: bool) -> list[str] | None: ...


class Plans(Protocol):
    """What a CLI that starts turns by itself has planned."""

    def goals(self, home: Path) -> list[Goal]: ...
    def automations(self, home: Path) -> list[str]: ...


class Format(Protocol):
    MODEL_MARK: bytes
    """Is in every line that names the model in use."""

    def parse(self, batches: Iterable[Batch], header: Header, damage: Damage) -> Iterator[Event]:
        """The events in `batches`. Fills in `header` and `damage` on the way.

        The lines may begin anywhere in a log, if `header` already holds what its start says.
        """

    def type_of(self, record: dict[str, Any]) -> str:
        """A name for the record's type, fine enough to compare versions by."""


class Logs(NamedTuple):
    store: Store
    format: Format
