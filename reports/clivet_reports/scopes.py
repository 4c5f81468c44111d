"""How much was verified, for each CLI in each setting."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import get_args

from msgspec import Struct

from clivet_reports import ranges
from clivet_reports.builds import is_published
from clivet_reports.cells import Cell, Line, Setting
from clivet_reports.record import VERDICTS, Outcome
from clivet_reports.versions import version_key

Lines = Mapping[Line, Mapping[str, Cell]]

_STATES = (
    *("holds", "expected", "fails", "flaky"),
    *("error", "unproven", "stale", "not-run", "untested"),
)


class Scope(Struct):
    platform: str
    model: str
    cli: str
    is_vendor: bool  # Whether the model was the vendor's own.
    versions: list[str]  # Those with a current verdict.
    label: str
    dates: list[str]  # The first and the last day, or the only one.
    claims: int
    verified: int
    cells: int  # Those with a current verdict, on all versions.
    routes: list[str]
    newest: dict[Outcome, int]  # Current verdicts on the last of `versions`.
    latest: str  # The newest version that was tried, if possible a published one.
    tally: dict[str, int]  # The state on `latest` of every claim and route.


def is_verified(cell: Cell) -> bool:
    return cell.outcome in VERDICTS and not cell.stale


def setting_order(setting: Setting) -> tuple[bool, Setting]:
    return setting.mode != "scripted", setting


def scopes(lines: Lines) -> list[Scope]:
    grouped: dict[tuple[Setting, str], list[Line]] = defaultdict(list)
    for line in lines:
        grouped[line.setting, line.cli].append(line)
    return [
        _scope(setting, cli, {line: lines[line] for line in grouped[setting, cli]})
        for setting, cli in sorted(grouped, key=lambda key: (setting_order(key[0]), key[1]))
    ]


def _scope(setting: Setting, cli: str, lines: Lines) -> Scope:
    verified = [
        (line, version, cell)
        for line, cells in lines.items()
        for version, cell in cells.items()
        if is_verified(cell)
    ]
    versions = sorted({version for _, version, _ in verified}, key=version_key)
    days = {cell.shown[0].date[:10] for _, _, cell in verified} - {""}
    newest = Counter(cell.outcome for _, version, cell in verified if version == versions[-1])
    tried = {version for cells in lines.values() for version in cells}
    latest = max(tried, key=lambda version: (is_published(version), version_key(version)))
    tally = Counter(_state(cells, latest) for cells in lines.values())
    return Scope(
        platform=setting.platform,
        model=setting.model,
        cli=cli,
        is_vendor=setting.mode == "live" and not setting.endpoint,
        versions=versions,
        label=ranges.label(versions),
        dates=sorted({min(days), max(days)}) if days else [],
        claims=len({line.id for line in lines}),
        verified=len({line.id for line, _, _ in verified}),
        cells=len(verified),
        routes=sorted({cell.shown[1].via for _, _, cell in verified}),
        newest={outcome: newest[outcome] for outcome in get_args(Outcome) if outcome in newest},
        latest=latest,
        tally={state: tally[state] for state in _STATES if state in tally},
    )


def _state(cells: Mapping[str, Cell], version: str) -> str:
    cell = cells.get(version)
    if cell is None:
        return "untested"
    if cell.stale:
        return "stale"
    expected = cell.outcome == "fails" and ranges.failures(cells)[version].trend in ranges.EXPECTED
    return "expected" if expected else cell.outcome
