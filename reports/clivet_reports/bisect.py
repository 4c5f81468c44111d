"""The search for the version where an outcome changes. It runs nothing itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from clivet_reports.cells import was_tested
from clivet_reports.errors import ReportError
from clivet_reports.record import Result


@dataclass(frozen=True)
class Trial:
    """What one version did: `state` is None if it gave no verdict, and `summary` says why."""

    state: object
    summary: str
    flaky: bool = False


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
    failing = frozenset((result.id, result.via) for result in ran if result.outcome == "fails")
    return Trial(failing, ", ".join(f"{result.id} {result.outcome}" for result in ran))


def find_boundary(versions: Sequence[str], attempt: Callable[[str], Trial]) -> Boundary:
    """Finds neighbours that differ, the first as `versions[0]`. Any order of versions works."""
    trials: dict[str, Trial] = {}

    def first_run(version: str) -> Trial:
        trials[version] = trial = attempt(version)
        if trial.flaky:
            raise NoBoundary(f"the outcome is flaky on {version}: {trial.summary}")
        return trial

    low, high = 0, len(versions) - 1
    for end in (versions[low], versions[high]):
        if first_run(end).state is None:
            raise NoBoundary(
                f"{end} gives no verdict, so it cannot be an end: {trials[end].summary}"
            )
    before = trials[versions[low]]
    if before.state == trials[versions[high]].state:
        raise NoBoundary(
            f"the ends agree: on {versions[low]} and {versions[high]}, {before.summary}"
        )

    while untried := [i for i in range(low + 1, high) if versions[i] not in trials]:
        middle = untried[len(untried) // 2]
        state = first_run(versions[middle]).state
        if state == before.state:
            low = middle
        elif state is not None:
            high = middle

    for version in (versions[low], versions[high]):
        first, again = trials[version], attempt(version)
        if again.state is None:
            raise NoBoundary(f"{version} gave no verdict when run again: {again.summary}")
        if again.state != first.state:
            raise NoBoundary(
                f"the outcome is flaky on {version}: first {first.summary}, then {again.summary}"
            )
    skipped = {v: trials[v].summary for v in versions if v in trials and trials[v].state is None}
    return Boundary(versions[low], versions[high], skipped, versions[low + 1 : high])
