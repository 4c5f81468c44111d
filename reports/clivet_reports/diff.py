"""What changed between two versions of a CLI, over the claims that both ran."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from msgspec import Struct

from clivet_reports.builds import is_published, told_apart
from clivet_reports.cells import Cell, Line, fold, ran_alike, was_tested
from clivet_reports.errors import ReportError
from clivet_reports.record import Outcome, Record, Shape, ShapeSource
from clivet_reports.versions import version_key

Change = Literal["new", "gone", "retyped"]
Fields = dict[str, set[str]]  # The types seen at each path.


class VerdictChange(Struct):
    id: str
    claim: str
    via: str
    model: str
    platform: str
    before: Outcome
    after: Outcome
    reason: str


class ShapeChange(Struct):
    change: Change
    kinds: list[str]
    field: str = ""  # Empty if the whole kind is new or gone.
    before: str = ""
    after: str = ""


class Diff(Struct):
    cli: str
    before: str
    after: str
    compared: int
    not_compared: list[str]  # Claims that only one version ran in their present form.
    verdicts: list[VerdictChange]
    log: list[ShapeChange]
    protocol: list[ShapeChange]
    tools: list[ShapeChange]


def tested_versions(records: Sequence[Record]) -> dict[str, list[str]]:
    """For each CLI, the versions on which some claim got as far as its checks, in order."""
    found: dict[str, set[str]] = defaultdict(set)
    for record in told_apart(records):
        if any(was_tested(result.outcome) for result in record.results):
            found[record.cli].add(record.version)
    return {cli: sorted(found[cli], key=version_key) for cli in sorted(found)}


def compare(records: Sequence[Record], cli: str, before: str, after: str) -> Diff:
    pairs: dict[Line, tuple[Cell, Cell]] = {}
    one_sided = set()
    records = told_apart([record for record in records if record.cli == cli])
    before, after = (_meant(version, records) for version in (before, after))
    wanted = [record for record in records if record.version in (before, after)]
    for line, cells in fold(wanted).items():
        tested = {version: cell for version, cell in cells.items() if was_tested(cell.outcome)}
        both = before in tested and after in tested
        if both and ran_alike(tested[before].shown, tested[after].shown):
            pairs[line] = tested[before], tested[after]
        elif tested:
            one_sided.add(line.id)
    if not pairs:
        raise ReportError(
            f"no claim has run on both {cli} {before} and {after}; "
            f"run: clivet run --cli {cli}@{before} --cli {cli}@{after} --missing"
        )
    old, new = (_shapes(pair[side] for pair in pairs.values()) for side in (0, 1))
    compared = {line.id for line in pairs}
    return Diff(
        cli=cli,
        before=before,
        after=after,
        compared=len(compared),
        not_compared=sorted(one_sided - compared),
        verdicts=[_verdict(line, *pair) for line, pair in pairs.items() if _differ(*pair)],
        log=_shape_changes(old["log"], new["log"]),
        protocol=_shape_changes(old["protocol"], new["protocol"]),
        tools=_shape_changes(old["tools"], new["tools"]),
    )


def _meant(version: str, records: Sequence[Record]) -> str:
    """A version that ran only as a local build stands for the last such build."""
    names = [r.version for r in records if r.version.partition("+")[0] == version]
    return version if not names or any(map(is_published, names)) else names[-1]


def _differ(old: Cell, new: Cell) -> bool:
    """Running or skipping the controls is no change in the CLI."""
    outcomes = {old.outcome, new.outcome}
    return old.failed != new.failed or (len(outcomes) == 2 and outcomes != {"holds", "unproven"})


def _verdict(line: Line, old: Cell, new: Cell) -> VerdictChange:
    failed = (new if new.outcome in ("fails", "flaky") else old).shown[1]
    return VerdictChange(
        id=line.id,
        claim=new.shown[1].claim,
        via=new.shown[1].via,
        model=line.setting.model,
        platform=line.setting.platform,
        before=old.outcome,
        after=new.outcome,
        reason=_other_way(old, new) or failed.known or failed.reason,
    )


def _other_way(old: Cell, new: Cell) -> str:
    """How a claim that fails on both sides fails differently."""
    if not old.outcome == new.outcome == "fails":
        return ""
    found = {check.id: f": {check.wanted}; {check.found}" for check in new.shown[1].checks}
    broke = [f"{n} now fails{found.get(n, '')}" for n in new.failed if n not in old.failed]
    return "; ".join(broke + [f"{n} no longer fails" for n in old.failed if n not in new.failed])


def _shapes(cells: Iterable[Cell]) -> dict[ShapeSource, dict[str, Fields]]:
    seen: set[Shape] = {
        record.shapes[index]
        for cell in cells
        for record, result in cell.sources
        for index in result.shapes
    }
    kinds: dict[ShapeSource, dict[str, Fields]] = defaultdict(dict)
    for shape in seen:
        fields = kinds[shape.source].setdefault(shape.kind, {})
        for field in shape.fields:
            path, _, kind = field.rpartition(":")
            fields.setdefault(path, set()).add(kind)
    return kinds


def _shape_changes(old: dict[str, Fields], new: dict[str, Fields]) -> list[ShapeChange]:
    """Whole kinds first. A field that changed alike in several kinds is one change."""
    changes = [ShapeChange("new", [kind]) for kind in sorted(new.keys() - old.keys())]
    changes += [ShapeChange("gone", [kind]) for kind in sorted(old.keys() - new.keys())]
    kinds: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for kind in sorted(old.keys() & new.keys()):
        for change in _field_changes(old[kind], new[kind]):
            kinds[change].append(kind)
    for (path, before, after), where in kinds.items():
        how: Change = "retyped" if before and after else "new" if after else "gone"
        changes.append(ShapeChange(how, where, path, before, after))
    return changes


def _field_changes(old: Fields, new: Fields) -> Iterator[tuple[str, str, str]]:
    """Each path with its types before and after. What lies inside a new field is left out."""
    changed = {path for path in old.keys() | new.keys() if old.get(path) != new.get(path)}
    for path in sorted(changed):
        before, after = ("|".join(sorted(side.get(path, ()))) for side in (old, new))
        if (before and after) or _parent(path) not in changed:
            yield path, before, after


def _parent(path: str) -> str:
    return re.sub(r"(\[\]|\.?[^.\[\]]+)$", "", path)
