"""Version ranges. They cover tested versions only and say nothing of what lies between."""

from collections.abc import Mapping
from itertools import groupby
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from clivet_reports.builds import is_published
from clivet_reports.cells import Cell
from clivet_reports.record import VERDICTS, Outcome

_MOST_LISTED = 3

Trend = Literal["", "broke", "no-longer", "not-yet", "known"]
# A claim that is false in one of these ways is no trouble: it is expected, or lies in the past.
EXPECTED: frozenset[Trend] = frozenset({"no-longer", "not-yet", "known"})


class Failure(NamedTuple):
    """Where a failing version stands in the history of its claim."""

    trend: Trend = ""
    since: str = ""  # The version with which the claim stopped, or started, to hold.


class Span(Struct, frozen=True, omit_defaults=True):
    """Neighbours among the tested versions that share an outcome."""

    outcome: Outcome
    first: str
    last: str
    label: str
    stale: bool = False
    changed_after: str = ""  # The last version of the verdict before this one.
    held: int = 0  # These two are set for `flaky`.
    runs: int = 0
    failed: tuple[str, ...] = ()  # Set where versions fail in different ways.
    changed_with: str = ""


def spans(cells: Mapping[str, Cell]) -> list[Span]:
    """Current verdicts in version order, then local builds and stale ones, then the rest."""
    current: list[str] = []
    stale: list[str] = []
    local: list[list[str]] = []
    undecided: dict[Outcome, list[str]] = {}
    for version, cell in cells.items():
        if cell.outcome not in VERDICTS:
            undecided.setdefault(cell.outcome, []).append(version)
        elif not is_published(version):
            local.append([version])
        else:
            (stale if cell.stale else current).append(version)

    found: list[Span] = []
    ways = {cells[version].failed for version in current} - {()}
    for versions in (current, *local, stale):
        previous = ""
        for (_, failed), group in groupby(versions, lambda v: (cells[v].outcome, cells[v].failed)):
            span = _span(list(group), cells, previous)
            found.append(replace(span, failed=failed) if len(ways) > 1 else span)
            previous = span.last if versions is current else ""
    return found + [_span(undecided[outcome], cells, "") for outcome in sorted(undecided)]


def failures(cells: Mapping[str, Cell]) -> dict[str, Failure]:
    """For each version with a current `fails`."""
    current = [v for v, cell in cells.items() if cell.outcome in VERDICTS and not cell.stale]
    published = [version for version in current if is_published(version)]
    holding = [index for index, v in enumerate(published) if cells[v].outcome == "holds"]
    found = {
        version: Failure("known" if cells[version].shown[1].known else "")
        for version in current
        if cells[version].outcome == "fails"
    }
    for _, group in groupby(enumerate(published), lambda each: cells[each[1]].failed):
        alike = [(index, version) for index, version in group if version in found]
        if not alike or any(cells[version].changed_with for _, version in alike):
            continue
        start, first = alike[0]
        known = any(cells[version].shown[1].known for _, version in alike)
        if holding and holding[0] < start:
            ended = published[max(index for index in holding if index < start) + 1]
            failure = Failure("no-longer", ended) if known else Failure("broke", first)
        elif not known and start and published[start - 1] in found:
            failure = Failure("broke", first)  # A further check, beside one that failed before.
        elif holding:
            failure = Failure("not-yet", published[holding[0]])
        else:
            failure = Failure("known" if known else "")
        found |= {version: failure for _, version in alike}
    return found


def label(versions: list[str]) -> str:
    if len(versions) <= _MOST_LISTED:
        return ", ".join(versions)
    return f"{len(versions)} versions from {versions[0]} to {versions[-1]}"


def _span(versions: list[str], cells: Mapping[str, Cell], changed_after: str) -> Span:
    first = cells[versions[0]]
    counted = [cells[version] for version in versions] if first.outcome == "flaky" else []
    return Span(
        outcome=first.outcome,
        first=versions[0],
        last=versions[-1],
        label=label(versions),
        stale=first.stale and first.outcome in VERDICTS,
        changed_after=changed_after,
        held=sum(cell.held for cell in counted),
        runs=sum(cell.runs for cell in counted),
        changed_with=next(filter(None, (cells[version].changed_with for version in versions)), ""),
    )
