"""The evidence record: what one run saw on one CLI version, platform and mode."""

from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, Struct

FORMAT = 2

Outcome = Literal["holds", "unproven", "fails", "flaky", "error", "not-run"]
Mode = Literal["scripted", "live"]
Via = Literal["dispatch", "terminal", "bare"]
Route = Literal["dispatch", "terminal", "bare", "command"]  # The last: the user's own started it.
Basis = Literal["scenario", "probe", "test", "exec"]
ShapeSource = Literal["log", "protocol", "tools"]
Name = Annotated[str, Meta(min_length=1)]
# With one zone, the order of these texts is the order of the times.
UtcTime = Annotated[str, Meta(pattern=r"^(\d{4}-\d\d-\d\d(T[\d:.]+(Z|\+00:00)?)?)?$")]

# The outcomes that say something about the claim.
VERDICTS: frozenset[Outcome] = frozenset({"holds", "fails", "flaky"})
# The user's own pytest tests and commands, which nothing sabotages.
UNCONTROLLED: frozenset[Basis] = frozenset({"test", "exec"})


class Data(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """Immutable and hashable, so that what many cells share can be kept once."""


class Check(Data, frozen=True, kw_only=True):
    """Text here holds nothing that varies by run: see `clivet_reports.text.normalise`."""

    id: str
    passed: bool
    wanted: str = ""
    found: str = ""
    events: tuple[str, ...] = ()  # The few log events that decided it.
    given: bool = False


class Control(Data, frozen=True, kw_only=True):
    change: str  # Such as "without steer".
    breaks: str
    bit: bool


class Software(Data, frozen=True, kw_only=True, order=True):
    """Something of the user's own that took part in a cell."""

    name: Name
    version: str = ""  # This and the commit are for readers: only `digest` is compared.
    commit: str = ""
    digest: Name
    copied: bool = False  # Files that the claim copies. Their content is in the claim's digest.

    @staticmethod
    def digest_of(all_of_it: Iterable[Software]) -> str:
        return " ".join(sorted(each.digest for each in all_of_it))


class Result(Data, frozen=True, kw_only=True):
    """One cell. Its repeats and matrix values are folded into it."""

    id: Name
    via: Route  # How the CLI was really started.
    asked: Via | None = None  # The `--via` that selects the cell, if it is not `via`.
    outcome: Outcome
    claim: str = ""
    limits: str = ""
    topic: str = ""
    basis: Basis = "scenario"
    path: str = ""  # What `clivet run` takes to repeat it: relative, with forward slashes.
    digest: str = ""
    digest_alone: str = ""  # Without the files that it copies, if it copies any.
    software: tuple[Software, ...] = ()
    switched_off: tuple[str, ...] = ()  # What the lab kept the CLI from doing by default.
    rejected: str = ""  # The field of a request that a live endpoint refused.
    reason: str = ""  # Why the outcome is not `holds`.
    known: str = ""  # The cause, if the failure was expected.
    runs: Annotated[int, Meta(ge=1)] = 1
    held: Annotated[int, Meta(ge=0)] = 0  # Of `runs`. Read only when the outcome is `flaky`.
    steps: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()
    controls: tuple[Control, ...] = ()
    shapes: tuple[int, ...] = ()  # Indexes into the record's shapes, set by `assemble`.

    @property
    def selected_by(self) -> Route:
        """What names the cell, since a run that ends early shows no route."""
        return self.asked or self.via

    @property
    def failed(self) -> tuple[str, ...]:
        """What went wrong, by name. Two runs that fail in different ways are not alike."""
        if self.outcome != "fails":
            return ()
        checks = sorted({check.id for check in self.checks if not (check.passed or check.given)})
        return (*checks, self.rejected) if self.rejected else tuple(checks)


class Shape(Data, frozen=True, kw_only=True, order=True):
    """One kind of log record or protocol message with its fields, or one tool that was offered."""

    source: ShapeSource
    kind: str
    fields: tuple[str, ...] = ()  # Each is "dotted.path:type".


class Record(Data, frozen=True, kw_only=True):
    format: int
    cli: Name
    version: Name
    platform: Name
    mode: Mode
    date: UtcTime = ""
    clivet: str = ""
    sha256: str = ""
    local: bool = False  # A binary that the user named, and that is not the published one.
    endpoint: str = ""  # Of a live run that was not against the vendor: its label, or "custom".
    address: str = ""  # A short digest that tells endpoints without a label apart.
    model: str = ""  # The id that a live run was told to use.
    tokens: int = 0
    results: tuple[Result, ...]
    shapes: tuple[Shape, ...] = ()
