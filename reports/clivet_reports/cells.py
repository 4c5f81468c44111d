"""Folds any number of records into one outcome per cell."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from clivet_reports.assemble import Target
from clivet_reports.builds import told_apart
from clivet_reports.record import VERDICTS, Mode, Outcome, Record, Result, Route, Software
from clivet_reports.versions import version_key

Run = tuple[Record, Result]


class Setting(NamedTuple):
    """Results from different settings are never merged or compared."""

    mode: Mode
    endpoint: str
    model_id: str
    platform: str

    @classmethod
    def of(cls, where: Record | Target) -> Setting:
        endpoint = f"{where.endpoint} {where.address}".strip()
        return cls(where.mode, endpoint, where.model, where.platform)

    @property
    def model(self) -> str:
        about = ", ".join(
            filter(None, (self.endpoint and f"{self.endpoint} endpoint", self.model_id))
        )
        return f"{self.mode} ({about})" if about else self.mode


class Line(NamedTuple):
    """A cell but for its version."""

    id: str
    setting: Setting
    via: Route
    cli: str


class Cell(NamedTuple):
    outcome: Outcome
    stale: bool
    held: int
    runs: int
    shown: Run  # The newest of `sources`, or the newest that failed if they disagree.
    sources: Sequence[Run]
    changed_with: str = ""  # The change to the user's software that changed the verdict.

    @property
    def failed(self) -> tuple[str, ...]:
        return self.shown[1].failed if self.outcome == "fails" else ()


def software_of(run: Run) -> str | None:
    """A digest of the user's software in a run. Format 1 does not say."""
    return Software.digest_of(run[1].software) if run[0].format > 1 else None


def ran_alike(one: Run, other: Run) -> bool:
    """Whether a difference between two runs is the CLI's doing."""
    if one[1].digest != other[1].digest:
        return False
    if one[1].software == other[1].software:
        return True
    if None in (software_of(one), software_of(other)):
        return all(each.copied for each in (*one[1].software, *other[1].software))
    return software_of(one) == software_of(other)


def newest_results(records: Iterable[Record]) -> dict[str, Result]:
    """Each claim as it was last worded and run. `records` come oldest first."""
    return {result.id: result for record in records for result in record.results}


def fold(records: Sequence[Record]) -> dict[Line, dict[str, Cell]]:
    """Every line's cells by version, in version order. `records` come oldest first."""
    records = told_apart(records)
    newest = newest_results(records)
    # A program has other bytes on each platform, so the newest is looked for on each.
    installed = {
        (r.id, r.digest, record.platform): (record, r)
        for record in records
        for r in record.results
        if r.outcome != "not-run"
    }
    lines: dict[tuple[str, Setting, Route, str], dict[str, list[Run]]] = defaultdict(dict)
    for record in sorted(records, key=lambda record: version_key(record.version)):
        setting = Setting.of(record)
        for result in record.results:
            versions = lines[result.id, setting, result.selected_by, record.cli]
            versions.setdefault(record.version, []).append((record, result))
    folded = {}
    for line in map(Line._make, sorted(lines)):
        current = installed.get((line.id, newest[line.id].digest, line.setting.platform))
        folded[line] = {version: _decide(runs, current) for version, runs in lines[line].items()}
    return folded


def was_tested(outcome: Outcome) -> bool:
    """Whether the run got as far as its checks."""
    return outcome in VERDICTS or outcome == "unproven"


def _decide(runs: list[Run], current: Run | None) -> Cell:
    tested = [run for run in runs if was_tested(run[1].outcome)]
    if not tested:
        errors = [run for run in runs if run[1].outcome == "error"]
        shown = (errors or runs)[-1]
        return Cell(shown[1].outcome, False, 0, 0, shown, ())
    sources = [run for run in tested if current and ran_alike(run, current)]
    stale = not sources
    if len(tested) == 1 and (only := tested[0][1]).outcome != "flaky":  # Nearly every cell.
        return Cell(only.outcome, stale, _times_held(only), only.runs, tested[0], tested)
    sources = sources or [run for run in tested if ran_alike(run, tested[-1])]
    if any(result.software for _, result in sources):  # The rest may have had other software.
        sources = [run for run in sources if software_of(run) is not None]
    held = sum(_times_held(result) for _, result in sources)
    total = sum(result.runs for _, result in sources)
    outcomes = {result.outcome for _, result in sources}
    outcome: Outcome
    if "flaky" in outcomes or 0 < held < total:
        outcome, candidates = "flaky", [r for r in sources if r[1].outcome in ("fails", "flaky")]
    else:
        outcome = "holds" if "holds" in outcomes else outcomes.pop()
        candidates = [run for run in sources if run[1].outcome == outcome]
    return Cell(
        outcome,
        stale,
        held,
        total,
        candidates[-1],
        sources,
        _changed_with(tested, candidates[-1])
        if len(sources) < len(tested) and outcome != "flaky"
        else "",
    )


def _changed_with(runs: list[Run], shown: Run) -> str:
    """Looks back along the runs of one cell for the last that came out otherwise."""

    def state(result: Result) -> tuple[object, ...]:
        return result.outcome in ("fails", "flaky"), result.failed

    position = next(index for index, run in enumerate(runs) if run is shown)
    after = shown
    for before in reversed(runs[:position]):
        if state(before[1]) != state(shown[1]):
            old, new = before[1], after[1]
            same_claim = (old.digest_alone or old.digest) == (new.digest_alone or new.digest)
            return _what_changed(old, new) if same_claim and not ran_alike(before, after) else ""
        after = before
    return ""


def _what_changed(old: Result, new: Result) -> str:
    """Such as "1.4.0 (my-tool)", with the commit where the version stayed the same."""
    was = {each.name: each for each in old.software}
    names = []
    for each in new.software:
        before = was.get(each.name)
        same = before is not None and before.digest == each.digest
        if same and not (each.copied and old.digest != new.digest):
            continue
        unreleased = before is not None and before.version == each.version
        commit = each.commit if before is None or before.commit != each.commit else ""
        release = (commit or "") if unreleased else each.version or commit
        names.append(f"{release} ({each.name})" if release else each.name)
    return ", ".join(names)


def _times_held(result: Result) -> int:
    if result.outcome == "flaky":
        return result.held
    return 0 if result.outcome == "fails" else result.runs
