"""Folds any number of records into one outcome per cell."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from clivet_reports.assemble import Target
from clivet_reports.record import VERDICTS, Mode, Outcome, Record, Result, Route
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


def newest_results(records: Iterable[Record]) -> dict[str, Result]:
    """Each claim as it was last worded and run. `records` come oldest first."""
    return {result.id: result for record in records for result in record.results}


def fold(records: Sequence[Record]) -> dict[Line, dict[str, Cell]]:
    """Every line's cells by version, in version order. `records` come oldest first."""
    newest = newest_results(records)
    lines: dict[tuple[str, Setting, Route, str], dict[str, list[Run]]] = defaultdict(dict)
    for record in sorted(records, key=lambda record: version_key(record.version)):
        setting = Setting.of(record)
        for result in record.results:
            line = lines[result.id, setting, result.selected_by, record.cli]
            line.setdefault(record.version, []).append((record, result))
    return {
        Line(*key): {v: _decide(runs, newest[key[0]].digest) for v, runs in lines[key].items()}
        for key in sorted(lines)
    }


def was_tested(outcome: Outcome) -> bool:
    """Whether the run got as far as its checks."""
    return outcome in VERDICTS or outcome == "unproven"


def _decide(runs: list[Run], current_digest: str) -> Cell:
    tested = [run for run in runs if was_tested(run[1].outcome)]
    if not tested:
        errors = [run for run in runs if run[1].outcome == "error"]
        shown = (errors or runs)[-1]
        return Cell(shown[1].outcome, False, 0, 0, shown, ())
    stale = all(result.digest != current_digest for _, result in tested)
    digest = tested[-1][1].digest if stale else current_digest
    sources = [run for run in tested if run[1].digest == digest]
    held = sum(_times_held(result) for _, result in sources)
    total = sum(result.runs for _, result in sources)
    outcomes = {result.outcome for _, result in sources}
    outcome: Outcome
    if "flaky" in outcomes or 0 < held < total:
        outcome, candidates = "flaky", [r for r in sources if r[1].outcome in ("fails", "flaky")]
    else:
        outcome = "holds" if "holds" in outcomes else outcomes.pop()
        candidates = [run for run in sources if run[1].outcome == outcome]
    return Cell(outcome, stale, held, total, candidates[-1], sources)


def _times_held(result: Result) -> int:
    if result.outcome == "flaky":
        return result.held
    return 0 if result.outcome == "fails" else result.runs
