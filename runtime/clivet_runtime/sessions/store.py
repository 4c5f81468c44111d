"""What each CLI's folder supplies: `log_files` knows where things are, and `log` parses lines."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol, cast

from clivet_runtime.agents import part
from clivet_runtime.sessions.events import Damage, Event, Header
from clivet_runtime.sessions.files import Segment
from clivet_runtime.sessions.records import Batch

Entry = tuple[float, str, str]
"""Time of last change, session id and log path, which is empty if only an index knows the session.

A plain tuple of plain values, because listing makes one for every session and shows a few.
"""

GOAL_STATUSES = ("active", "paused", "blocked", "usage_limited", "budget_limited", "complete")


class Goal(NamedTuple):
    """An objective that the CLI keeps working on by itself."""

    session: str
    objective: str
    status: str
    tokens_used: int | None
    token_budget: int | None
    updated: float


class Store(Protocol):
    HOME_VARIABLE: str
    HOME_FOLDER: str

    def identify(self, log: Path) -> tuple[Path, str] | None:
        """The home and session id, if the path is named as this CLI names its logs."""

    def locate(self, home: Path, session_id: str) -> Path | None:
        """The file that the CLI appends to."""

    def scan(self, home: Path) -> Iterable[Entry]:
        """One entry for each session, without opening any log."""

    def names(self, home: Path, entries: list[Entry]) -> dict[str, str]:
        """The titles of those sessions that have one, by id."""

    def segments(self, home: Path, log: Path) -> list[Segment]:
        """The conversation's files, oldest first."""

    def header(self, log: Path) -> Header:
        """What is known of the session from outside its log."""

    def markers(self, log: Path) -> list[str]:
        """What is special about the way it is stored."""

    def children(self, home: Path, log: Path) -> list[tuple[str, Path]]:
        """The ids and logs of its native sub-agents, oldest first."""

    def holders(self, home: Path, session_id: str, log: Path) -> list[int]:
        """The live processes that have the session open."""

    def nudge_arguments(self, session_id: str, text: str, held: bool) -> list[str] | None:
        """The CLI's arguments for giving the session a prompt, or None if there is no safe way."""


class Plans(Protocol):
    """`log_plans`, for a CLI that starts turns by itself."""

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


def store_of(cli: str) -> Store:
    return cast(Store, part(cli, "log_files"))


def format_of(cli: str) -> Format:
    return cast(Format, part(cli, "log"))


def plans_of(cli: str) -> Plans | None:
    try:
        return cast(Plans, part(cli, "log_plans"))
    except ModuleNotFoundError:
        return None
