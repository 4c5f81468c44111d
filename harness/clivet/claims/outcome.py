"""From the trials of a cell to its outcome. Scenarios and probes are judged alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from clivet.claims.claim import Control, Known
from clivet.claims.trial import Finding, Trial
from clivet_reports import record


@dataclass(frozen=True)
class Plan:
    """What one cell runs."""

    points: Sequence[str] = ("",)
    """A label for each point of the matrix."""
    controls: Sequence[Control] = ()
    known: Sequence[Known] = ()
    """Only the entries that cover this cell."""
    repeat: int = 1


@dataclass(frozen=True)
class Complaint:
    """One reason for a red cell."""

    headline: str
    detail: str
    trial: Trial
    line: int = 0


@dataclass
class CellOutcome:
    outcome: record.Outcome = "holds"
    reason: str = ""
    known: str = ""
    complaints: list[Complaint] = field(default_factory=list)
    """The cell is green if there are none."""
    runs: list[list[Trial]] = field(default_factory=list)
    """For each repeat, a trial for each point of the matrix."""
    controls: list[Trial] = field(default_factory=list)

    @property
    def trials(self) -> list[Trial]:
        return [trial for run in self.runs for trial in run] + self.controls

    @property
    def held(self) -> int:
        return sum(not any(trial.failed for trial in run) for run in self.runs)

    @property
    def telling(self) -> list[Trial]:
        """The repeat that the evidence shows: the first that failed, if any did."""
        failing = (run for run in self.runs if any(trial.failed for trial in run))
        return next(failing, self.runs[0] if self.runs else [])


def judge(plan: Plan, run: Callable[[Trial], None]) -> CellOutcome:
    """`run` carries out a trial, and fills in what it found."""
    verdict = CellOutcome()
    for _ in range(plan.repeat):
        verdict.runs.append([])
        for point in range(len(plan.points)):
            verdict.runs[-1].append(trial := Trial(point))
            run(trial)
            if trial.not_run and any(each.failed for each in verdict.trials):
                continue  # A false check stands, whatever could not be run after it.
            if _cut_short(verdict, plan, trial):
                return verdict
    _weigh_checks(verdict, plan)
    if verdict.outcome == "holds":
        _weigh_controls(verdict, plan, run)
    return verdict


def _cut_short(verdict: CellOutcome, plan: Plan, trial: Trial) -> bool:
    if trial.not_run:
        verdict.outcome, verdict.reason = "not-run", trial.not_run
    elif trial.error:
        _complain(verdict, "error", Complaint(_at(plan, trial, "error"), trial.error, trial))
    else:
        return False
    return True


def _weigh_checks(verdict: CellOutcome, plan: Plan) -> None:
    failures = [(trial, finding) for trial in verdict.telling for finding in trial.failed]
    expected = {name: known for known in plan.known for name in known.fails}
    if 0 < verdict.held < len(verdict.runs):
        verdict.outcome = "flaky"
        verdict.reason = f"held in {verdict.held} of {len(verdict.runs)} runs"
        for trial, finding in failures:
            headline = f'{verdict.reason}; check "{finding.id}" failed'
            verdict.complaints.append(_about(plan, trial, finding, headline))
        return
    # A later repeat may fail a check that the first did not.
    failures += [(t, f) for t in verdict.trials for f in t.failed if f.id not in expected]
    first: dict[tuple[int, str], tuple[Trial, Finding]] = {}
    for trial, finding in failures:
        first.setdefault((trial.point, finding.id), (trial, finding))
    for trial, finding in first.values():
        if finding.id not in expected:
            verdict.complaints.append(_about(plan, trial, finding, f'check "{finding.id}" failed'))
    failed = {name for _, name in first}
    passed = {f.id: (t, f) for t in verdict.telling for f in t.findings if f.id not in failed}
    if first:
        trial, finding = next(iter(first.values()))
        verdict.outcome, verdict.reason = "fails", trial.kept(f"{finding.id}: {finding}", 400)
        if not verdict.complaints:
            verdict.known = "; ".join(dict.fromkeys(expected[name].why for _, name in first))
    for name in sorted(expected.keys() & passed.keys()):
        trial, finding = passed[name]
        detail = f"known says: {expected[name].why}\nnarrow or remove that entry"
        headline = f'check "{name}" passed, but is known to fail'
        verdict.complaints.append(Complaint(headline, detail, trial, finding.line))


def _weigh_controls(verdict: CellOutcome, plan: Plan, run: Callable[[Trial], None]) -> None:
    if not plan.controls:
        verdict.outcome, verdict.reason = "unproven", "no control ran"
    for control in plan.controls:
        for point in range(len(plan.points)):
            verdict.controls.append(trial := Trial(point, control))
            run(trial)
            if trial.not_run:
                verdict.outcome, verdict.reason = "unproven", f"no control ran: {trial.not_run}"
                verdict.controls.pop()
                return
            if trial.error or not trial.bit:
                headline = _at(plan, trial, f'control "{control}" did not bite')
                _complain(verdict, "error", Complaint(headline, _why_no_bite(trial), trial))
                return


def _why_no_bite(trial: Trial) -> str:
    assert trial.control
    name = trial.control.breaks
    if trial.error:
        return f'the run for check "{name}" ended in an error: {trial.error}'
    if any(finding.id == name for finding in trial.findings):
        return f'check "{name}" still passed, so it does not depend on what the control changes'
    stopped = "".join(f': "{finding.id}" failed first; {finding}' for finding in trial.failed[-1:])
    return f'the run never got to check "{name}"{stopped}'


def _complain(verdict: CellOutcome, outcome: record.Outcome, complaint: Complaint) -> None:
    verdict.outcome = outcome
    about = "" if complaint.headline == "error" else f"{complaint.headline}: "
    verdict.reason = complaint.trial.kept(about + complaint.detail, 400)
    verdict.complaints.append(complaint)


def _about(plan: Plan, trial: Trial, finding: Finding, headline: str) -> Complaint:
    seen = f"\nnearest: {' · '.join(finding.events)}" if finding.events else ""
    return Complaint(_at(plan, trial, headline), f"{finding}{seen}", trial, finding.line)


def _at(plan: Plan, trial: Trial, headline: str) -> str:
    label = plan.points[trial.point]
    return f"{headline} with {label}" if label else headline
