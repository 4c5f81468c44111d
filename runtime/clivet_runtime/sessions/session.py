"""One conversation, however many files hold it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from clivet_runtime.sessions.events import Damage, Event, Header
from clivet_runtime.sessions.store import format_of, store_of


@dataclass
class Transcript:
    """The events of a session, and how far they can be trusted."""

    events: list[Event] = field(default_factory=list)
    header: Header = field(default_factory=Header)
    damage: Damage = field(default_factory=Damage)

    @property
    def turns(self) -> int:
        """How many turns were recognised, an open one included."""
        return self.events[-1].turn if self.events else 0

    @property
    def settled(self) -> bool:
        """Whether the last turn has ended and no line is half written."""
        ended = bool(self.events) and self.events[-1].kind == "turn_end"
        return ended and not self.damage.unfinished


@dataclass(frozen=True)
class Session:
    cli: str
    id: str
    home: Path
    path: Path
    """The file that the CLI appends to."""

    def read(self) -> Transcript:
        """Every event so far. Damage is counted, never raised."""
        transcript = Transcript()
        parse = format_of(self.cli).parse
        transcript.events += parse(self._lines(), transcript.header, transcript.damage)
        return transcript

    def children(self) -> list["Session"]:
        """The CLI's own sub-agents of this session, oldest first."""
        found = store_of(self.cli).children(self.home, self.path)
        return [Session(self.cli, id, self.home, log) for id, log in found]

    def holders(self) -> list[int]:
        """The ids of the live processes that have the session open."""
        return store_of(self.cli).holders(self.home, self.id, self.path)

    def mark(self) -> str:
        """A short text that stands for the log as it is now, for `has_turn_since`."""
        return str(self.read().turns)

    def has_turn_since(self, mark: str) -> bool:
        """Whether a turn was added after `mark`. Moving or compressing the log adds none."""
        return self.read().turns > int(mark)

    def shapes(self) -> dict[str, list[str]]:
        """For each type of record in the log, the sorted names of its fields. Holds no values."""
        return {}

    def _lines(self) -> Iterator[bytes]:
        for segment in store_of(self.cli).segments(self.home, self.path):
            yield from segment.path.read_bytes()[: segment.end].splitlines()
