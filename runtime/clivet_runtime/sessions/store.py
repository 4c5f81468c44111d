"""What each CLI's folder supplies: `log_files` finds the files and `log` parses them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol, cast

from clivet_runtime.agents import part
from clivet_runtime.sessions.events import Damage, Event, Header

Entry = tuple[float, str, str, int]
"""Time of last change, session id, log path and size. A plain tuple, as there may be 100,000."""


class Segment(NamedTuple):
    """One file of a conversation, and how many of its bytes belong to it."""

    path: Path
    end: int | None = None


class Store(Protocol):
    HOME_VARIABLE: str
    HOME_FOLDER: str

    def locate(self, home: Path, session_id: str) -> Path | None: ...
    def scan(self, home: Path) -> Iterable[Entry]: ...
    def segments(self, home: Path, log: Path) -> list[Segment]: ...
    def children(self, home: Path, log: Path) -> list[tuple[str, Path]]: ...
    def holders(self, home: Path, session_id: str, log: Path) -> list[int]: ...


class Format(Protocol):
    def parse(self, lines: Iterable[bytes], header: Header, damage: Damage) -> Iterator[Event]: ...


def store_of(cli: str) -> Store:
    return cast(Store, part(cli, "log_files"))


def format_of(cli: str) -> Format:
    return cast(Format, part(cli, "log"))
