"""The evidence record: what one run saw on one CLI version, platform and mode."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

FORMAT = 1

Outcome = Literal["holds", "unproven", "fails", "flaky", "error", "not-run"]
Mode = Literal["scripted", "live"]
Via = Literal["dispatch", "terminal", "bare"]
Basis = Literal["scenario", "probe"]
ShapeSource = Literal["log", "protocol", "tools"]
Name = Annotated[str, Meta(min_length=1)]
# With one zone, the order of these texts is the order of the times.
UtcTime = Annotated[str, Meta(pattern=r"^(\d{4}-\d\d-\d\d(T[\d:.]+(Z|\+00:00)?)?)?$")]

# The outcomes that say something about the claim.
VERDICTS: frozenset[Outcome] = frozenset({"holds", "fails", "flaky"})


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


class Result(Data, frozen=True, kw_only=True):
    """One cell. Its repeats and matrix values are folded into it."""

    id: Name
    via: Via
    outcome: Outcome
    claim: str = ""
    limits: str = ""
    topic: str = ""
    basis: Basis = "scenario"
    path: str = ""  # What `clivet run` takes to repeat it: relative, with forward slashes.
    digest: str = ""
    reason: str = ""  # Why the outcome is not `holds`.
    known: str = ""  # The cause, if the failure was expected.
    runs: Annotated[int, Meta(ge=1)] = 1
    held: Annotated[int, Meta(ge=0)] = 0  # Of `runs`. Read only when the outcome is `flaky`.
    steps: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()
    controls: tuple[Control, ...] = ()
    shapes: tuple[int, ...] = ()  # Indexes into the record's shapes, set by `assemble`.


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
    endpoint: Literal["", "custom"] = ""  # "custom": a live run that was not against the vendor.
    tokens: int = 0
    results: tuple[Result, ...]
    shapes: tuple[Shape, ...] = ()
