"""Version ranges. They cover tested versions only and say nothing of what lies between."""

from collections.abc import Mapping
from itertools import groupby

from msgspec import Struct

from clivet_reports.cells import Cell
from clivet_reports.record import VERDICTS, Outcome

_MOST_LISTED = 3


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


def spans(cells: Mapping[str, Cell]) -> list[Span]:
    """Current verdicts in version order, then stale ones, then the versions that have neither."""
    current: list[str] = []
    stale: list[str] = []
    undecided: dict[Outcome, list[str]] = {}
    for version, cell in cells.items():
        if cell.outcome not in VERDICTS:
            undecided.setdefault(cell.outcome, []).append(version)
        else:
            (stale if cell.stale else current).append(version)

    found: list[Span] = []
    for versions in (current, stale):
        previous = ""
        for _, group in groupby(versions, key=lambda version: cells[version].outcome):
            found.append(_span(list(group), cells, previous))
            previous = found[-1].last if versions is current else ""
    return found + [_span(undecided[outcome], cells, "") for outcome in sorted(undecided)]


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
    )
