"""The report as data. The templates draw it, and `--format json` prints it."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from clivet_reports import ranges
from clivet_reports.builds import told_apart
from clivet_reports.cells import Setting, fold, newest_results, was_tested
from clivet_reports.notes import Note
from clivet_reports.record import (
    FORMAT,
    Check,
    Control,
    Outcome,
    Record,
    Result,
    Software,
)
from clivet_reports.scopes import Lines, Scope, is_verified, scopes, setting_order
from clivet_reports.surveys import Comparison, Finding, Item
from clivet_reports.versions import version_key

_MOST_ITEMS = 40
_MOST_SITUATIONS = 5


class Detail(Struct, frozen=True, gc=False):
    reason: str
    known: str
    steps: tuple[str, ...]
    checks: tuple[Check, ...]
    controls: tuple[Control, ...]
    via: str
    failed: tuple[str, ...]
    rejected: str
    software: tuple[Software, ...]
    switched_off: tuple[str, ...]


class Entry(Struct, omit_defaults=True, gc=False):
    """One cell."""

    version: str
    outcome: Outcome
    date: str
    detail: int  # An index into the claim's details, which most versions share.
    stale: bool = False
    held: int = 0
    runs: int = 1
    trend: ranges.Trend = ""
    since: str = ""
    changed_with: str = ""


class Series(Struct):
    """One claim over the versions of one CLI."""

    spans: list[ranges.Span]
    cells: list[Entry]


class Row(Struct):
    model: str
    platform: str
    via: str
    selected_by: str
    command: str  # Repeats a cell, once `--cli` is added.
    arguments: str  # What goes after `--cli`.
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


class Report(Struct):
    format: int
    clis: dict[str, list[str]]  # Every version in the evidence, in order.
    scopes: list[Scope]
    claims: list[Claim]
    releases: list[Comparison]

    @property
    def settings(self) -> dict[str, list[Scope]]:
        """The scopes of each model and platform, first those with most verdicts."""
        found: dict[str, list[Scope]] = defaultdict(list)
        for scope in self.scopes:
            found[f"{scope.model} · {scope.platform}"].append(scope)
        return dict(sorted(found.items(), key=lambda each: -sum(s.cells for s in each[1])))

    @property
    def routes(self) -> list[str]:
        return sorted({row.via for claim in self.claims for row in claim.rows})

    @property
    def headlines(self) -> list[Scope]:
        """For each CLI, the scope with most verdicts."""
        ranked = sorted(self.scopes, key=lambda scope: (scope.cli, -scope.cells))
        return [next(group) for _, group in groupby(ranked, key=lambda scope: scope.cli)]

    @property
    def has_vendor_run(self) -> bool:
        return any(scope.is_vendor and scope.verified for scope in self.scopes)


def build(
    records: Sequence[Record], notes: Sequence[Note] = (), releases: Sequence[Comparison] = ()
) -> Report:
    """`records` come oldest first, as the store gives them."""
    records = told_apart(records)
    lines = fold(records)
    newest = newest_results(records)
    claims = {
        claim_id: _claim(newest[claim_id], {line: lines[line] for line in group})
        for claim_id, group in groupby(lines, key=lambda line: line.id)
    }
    versions: dict[str, set[str]] = {note.cli: set() for note in notes}
    for record in records:
        versions.setdefault(record.cli, set()).add(record.version)
    for release in releases:
        versions.setdefault(release.cli, set()).update((release.before, release.after))
    for note in notes:
        alone = Claim(note.id, note.topic, note.claim, note.limits, "note", False, [], [], [], [])
        claim = claims.setdefault(note.id, alone)
        claim.notes.append(note)
        claim.verified |= note.outcome != "unverified"
    return Report(
        format=FORMAT,
        clis={cli: sorted(versions[cli], key=version_key) for cli in sorted(versions)},
        scopes=scopes(lines),
        claims=sorted(claims.values(), key=lambda claim: (claim.topic, claim.id)),
        releases=[replace(each, findings=list(map(_brief, each.findings))) for each in releases],
    )


def _brief(finding: Finding) -> Finding:
    """As much as a page has room for. Its command gives the rest."""
    items = [replace(item, situations=[], names=[]) for item in finding.items[:_MOST_ITEMS]]
    if more := len(finding.items) - len(items):
        items.append(Item(f"and {more} more", "", "", finding.again, []))
    return replace(finding, items=items, situations=finding.situations[:_MOST_SITUATIONS])


def _claim(newest: Result, lines: Lines) -> Claim:
    details: dict[Detail, int] = {}
    rows: dict[tuple[Setting, str], Row] = {}
    remarks: dict[tuple[Outcome, str], set[str]] = defaultdict(set)
    for line in sorted(lines, key=lambda line: setting_order(line.setting)):
        entries, failures = [], ranges.failures(lines[line])
        for version, cell in lines[line].items():
            record, result = cell.shown
            detail = Detail(
                result.reason,
                result.known,
                result.steps,
                result.checks,
                result.controls,
                result.via,
                cell.failed,
                result.rejected,
                result.software,
                result.switched_off,
            )
            index = details.setdefault(detail, len(details))
            held = cell.held if cell.outcome == "flaky" else 0
            entries.append(
                Entry(
                    version,
                    cell.outcome,
                    record.date[:10],
                    index,
                    cell.stale,
                    held,
                    cell.runs,
                    *failures.get(version, ranges.Failure()),
                    cell.changed_with,
                )
            )
            cause = result.reason if cell.outcome == "not-run" else result.known
            if cause and cell.outcome in ("not-run", "fails"):
                remarks[cell.outcome, cause].add(line.cli)
        record, result = max(
            (cell.shown for cell in lines[line].values()),
            key=lambda run: (was_tested(run[1].outcome), run[0].date),
        )
        command, arguments = _command(newest, record, line.via)
        row = Row(
            line.setting.model, line.setting.platform, result.via, line.via, command, arguments, {}
        )
        series = Series(ranges.spans(lines[line]), entries)
        rows.setdefault((line.setting, line.via), row).clis[line.cli] = series
    return Claim(
        id=newest.id,
        topic=newest.topic,
        claim=newest.claim,
        limits=newest.limits,
        basis=newest.basis,
        verified=any(is_verified(cell) for cells in lines.values() for cell in cells.values()),
        rows=list(rows.values()),
        details=list(details),
        remarks=[Remark(*key, sorted(clis)) for key, clis in remarks.items()],
        notes=[],
    )


def _command(result: Result, record: Record, via: str) -> tuple[str, str]:
    if result.basis == "exec":
        return "clivet exec", result.path
    if result.basis == "test":
        return shlex.join(["pytest", result.path]), ""
    words = ["clivet", "run", *([result.path] if result.path else ["-k", result.id])]
    if result.basis == "scenario":
        words += ["--via", via]
    if record.mode == "live":
        words.append("--live")
        words += ["--endpoint", "URL"] if record.endpoint else []  # The address is not recorded.
        words += ["--label", record.endpoint] if record.endpoint not in ("", "custom") else []
        words += ["--model", record.model] if record.model else []
    return shlex.join(words), ""
