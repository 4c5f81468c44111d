"""The search for the version where an outcome changes. It runs nothing itself."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from clivet_reports.cells import was_tested
from clivet_reports.errors import ReportError
from clivet_reports.record import Result

Cell = tuple[str, str]  # A claim and its route.


@dataclass(frozen=True)
class Trial:
    """What one version did: `state` is None if it gave no verdict, and `summary` says why."""

    state: Mapping[Cell, object] | None  # Whether each cell that ran fails, and how.
    summary: str
    flaky: bool = False

    def on(self, cells: Collection[Cell]) -> Trial:
        """As far as these cells go. Without one of them, a version could be on either side."""
        if self.state is None:
            return self
        if absent := sorted(id for id, via in cells if (id, via) not in self.state):
            return Trial(None, f"{absent[0]} did not run")
        return Trial({cell: self.state[cell] for cell in cells}, self.summary)


@dataclass(frozen=True)
class Boundary:
    last_as_before: str
    first_changed: str
    skipped: dict[str, str]  # Every version that gave no verdict, with the reason.
    hidden: Sequence[str]  # Those of them that lie inside the boundary.


class NoBoundary(ReportError):
    """The search ran, but its runs do not single out a version."""


def trial_of(results: Sequence[Result]) -> Trial:
    """One error is enough to skip a version: the other cells alone could not tell its side."""
    ran = [result for result in results if result.outcome != "not-run"]
    for result in ran or results:
        if result.outcome == "flaky":
            return Trial(None, f"{result.id} held {result.held} of {result.runs} times", flaky=True)
        if not was_tested(result.outcome):
            return Trial(None, f"{result.outcome}: {result.reason}")
    state: dict[Cell, object] = {
        (result.id, result.selected_by): (result.outcome == "fails", result.failed)
        for result in ran
    }
    return Trial(state, ", ".join(map(_told, ran)))


def _told(result: Result) -> str:
    how = f" ({', '.join(result.failed)})" if len(result.failed) > 1 else ""
    return f"{result.id} {result.outcome}{how}"


def find_boundary(versions: Sequence[str], attempt: Callable[[str], Trial]) -> Boundary:
    """Finds neighbours that differ, the first as `versions[0]`. Any order of versions works."""

    def first_run(version: str) -> Trial:
        trial = attempt(version)
        if trial.flaky:
            raise NoBoundary(f"the outcome is flaky on {version}: {trial.summary}")
        return trial

    low, high = 0, len(versions) - 1
    trials: dict[str, Trial] = {}
    judged: list[set[Cell]] = []
    for end in (versions[low], versions[high]):
        trials[end] = trial = first_run(end)
        if trial.state is None:
            raise NoBoundary(f"{end} gives no verdict, so it cannot be an end: {trial.summary}")
        judged.append(set(trial.state))
    cells = judged[0] & judged[1]
    if not cells:
        raise NoBoundary(f"no claim ran on both {versions[low]} and {versions[high]}")
    trials = {end: trial.on(cells) for end, trial in trials.items()}
    before = trials[versions[low]]
    if before.state == trials[versions[high]].state:
        raise NoBoundary(
            f"the ends agree: on {versions[low]} and {versions[high]}, {before.summary}"
        )

    while untried := [i for i in range(low + 1, high) if versions[i] not in trials]:
        middle = untried[len(untried) // 2]
        trials[versions[middle]] = trial = first_run(versions[middle]).on(cells)
        if trial.state == before.state:
            low = middle
        elif trial.state is not None:
            high = middle

    for version in (versions[low], versions[high]):
        first, again = trials[version], attempt(version).on(cells)
        if again.state is None:
            raise NoBoundary(f"{version} gave no verdict when run again: {again.summary}")
        if again.state != first.state:
            raise NoBoundary(
                f"the outcome is flaky on {version}: first {first.summary}, then {again.summary}"
            )
    skipped = {v: trials[v].summary for v in versions if v in trials and trials[v].state is None}
    return Boundary(versions[low], versions[high], skipped, versions[low + 1 : high])
