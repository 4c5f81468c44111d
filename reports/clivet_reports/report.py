"""The report as data. The templates draw it, and `--format json` prints it."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import get_args

from msgspec import Struct

from clivet_reports import ranges
from clivet_reports.cells import Cell, Line, Setting, fold, newest_results
from clivet_reports.notes import Note
from clivet_reports.record import FORMAT, VERDICTS, Check, Control, Outcome, Record, Result
from clivet_reports.versions import version_key

Lines = Mapping[Line, Mapping[str, Cell]]


class Detail(Struct, frozen=True, gc=False):
    reason: str
    known: str
    steps: tuple[str, ...]
    checks: tuple[Check, ...]
    controls: tuple[Control, ...]


class Entry(Struct, omit_defaults=True, gc=False):
    """One cell."""

    version: str
    outcome: Outcome
    date: str
    detail: int  # An index into the claim's details, which most versions share.
    stale: bool = False
    held: int = 0
    runs: int = 1


class Series(Struct):
    """One claim over the versions of one CLI."""

    spans: list[ranges.Span]
    cells: list[Entry]


class Row(Struct):
    model: str
    platform: str
    via: str
    command: str  # Repeats a cell, once `--cli` is added.
    clis: dict[str, Series]


class Remark(Struct):
    """The cause that was given for a known failure, or for not running."""

    outcome: Outcome
    cause: str
    clis: list[str]


class Claim(Struct):
    id: str
    topic: str
    claim: str
    limits: str
    basis: str
    verified: bool  # Whether a run or a note gives it a current verdict.
    rows: list[Row]
    details: list[Detail]
    remarks: list[Remark]
    notes: list[Note]


class Scope(Struct):
    """What was verified for one CLI in one setting."""

    platform: str
    model: str
    cli: str
    versions: list[str]  # Those with a current verdict.
    label: str
    dates: list[str]  # The first and the last day, or the only one.
    claims: int
    verified: int
    routes: list[str]
    newest: dict[Outcome, int]  # Current verdicts on the last of `versions`.


class Report(Struct):
    format: int
    clis: dict[str, list[str]]  # Every version in the evidence, in order.
    scopes: list[Scope]
    claims: list[Claim]

    @property
    def has_vendor_run(self) -> bool:
        return any(scope.model == "live" and scope.verified for scope in self.scopes)


def build(records: Sequence[Record], notes: Sequence[Note] = ()) -> Report:
    """`records` come oldest first, as the store gives them."""
    lines = fold(records)
    newest = newest_results(records)
    claims = {
        claim_id: _claim(newest[claim_id], {line: lines[line] for line in group})
        for claim_id, group in groupby(lines, key=lambda line: line.id)
    }
    versions: dict[str, set[str]] = {note.cli: set() for note in notes}
    for record in records:
        versions.setdefault(record.cli, set()).add(record.version)
    for note in notes:
        alone = Claim(note.id, note.topic, note.claim, note.limits, "note", False, [], [], [], [])
        claim = claims.setdefault(note.id, alone)
        claim.notes.append(note)
        claim.verified |= note.outcome != "unverified"
    return Report(
        format=FORMAT,
        clis={cli: sorted(versions[cli], key=version_key) for cli in sorted(versions)},
        scopes=_scopes(lines),
        claims=sorted(claims.values(), key=lambda claim: (claim.topic, claim.id)),
    )


def _is_verified(cell: Cell) -> bool:
    return cell.outcome in VERDICTS and not cell.stale


def _setting_order(setting: Setting) -> tuple[bool, Setting]:
    return setting.mode != "scripted", setting


def _claim(newest: Result, lines: Lines) -> Claim:
    details: dict[Detail, int] = {}
    rows: dict[tuple[Setting, str], Row] = {}
    remarks: dict[tuple[Outcome, str], set[str]] = defaultdict(set)
    for line in sorted(lines, key=lambda line: _setting_order(line.setting)):
        entries = []
        for version, cell in lines[line].items():
            record, result = cell.shown
            detail = Detail(
                result.reason, result.known, result.steps, result.checks, result.controls
            )
            index = details.setdefault(detail, len(details))
            held = cell.held if cell.outcome == "flaky" else 0
            entries.append(
                Entry(version, cell.outcome, record.date[:10], index, cell.stale, held, cell.runs)
            )
            cause = result.reason if cell.outcome == "not-run" else result.known
            if cause and cell.outcome in ("not-run", "fails"):
                remarks[cell.outcome, cause].add(line.cli)
        row = Row(line.setting.model, line.setting.platform, line.via, _command(newest, line), {})
        series = Series(ranges.spans(lines[line]), entries)
        rows.setdefault((line.setting, line.via), row).clis[line.cli] = series
    return Claim(
        id=newest.id,
        topic=newest.topic,
        claim=newest.claim,
        limits=newest.limits,
        basis=newest.basis,
        verified=any(_is_verified(cell) for cells in lines.values() for cell in cells.values()),
        rows=list(rows.values()),
        details=list(details),
        remarks=[Remark(*key, sorted(clis)) for key, clis in remarks.items()],
        notes=[],
    )


def _command(result: Result, line: Line) -> str:
    words = ["clivet", "run", *([result.path] if result.path else ["-k", result.id])]
    if result.basis == "scenario":
        words += ["--via", line.via]
    if line.setting.mode == "live":
        words.append("--live")
    return shlex.join(words)


def _scopes(lines: Lines) -> list[Scope]:
    grouped: dict[tuple[Setting, str], list[Line]] = defaultdict(list)
    for line in lines:
        grouped[line.setting, line.cli].append(line)
    return [
        _scope(setting, cli, {line: lines[line] for line in grouped[setting, cli]})
        for setting, cli in sorted(grouped, key=lambda key: (_setting_order(key[0]), key[1]))
    ]


def _scope(setting: Setting, cli: str, lines: Lines) -> Scope:
    verified = [
        (line, version, cell)
        for line, cells in lines.items()
        for version, cell in cells.items()
        if _is_verified(cell)
    ]
    versions = sorted({version for _, version, _ in verified}, key=version_key)
    days = {cell.shown[0].date[:10] for _, _, cell in verified} - {""}
    newest = Counter(cell.outcome for _, version, cell in verified if version == versions[-1])
    return Scope(
        platform=setting.platform,
        model=setting.model,
        cli=cli,
        versions=versions,
        label=ranges.label(versions),
        dates=sorted({min(days), max(days)}) if days else [],
        claims=len({line.id for line in lines}),
        verified=len({line.id for line, _, _ in verified}),
        routes=sorted({line.via for line, _, _ in verified}),
        newest={outcome: newest[outcome] for outcome in get_args(Outcome) if outcome in newest},
    )
