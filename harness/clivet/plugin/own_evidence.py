"""Puts a user's own test on record, when the run names a folder for evidence."""

import inspect
from pathlib import Path

import msgspec
import pytest

from clivet import locations, project_settings
from clivet.plugin import own_results
from clivet.plugin.own_run import Run
from clivet.plugin.results import CellReport
from clivet.plugin.selection import Selection
from clivet_reports.assemble import Observation
from clivet_reports.record import Outcome


def payload(item: pytest.Item, run: Run) -> str:
    assert isinstance(item, pytest.Function)
    project = project_settings.top(item.config.invocation_params.dir)
    file = Path(locations.shown(item.path, project))
    name = item.nodeid.partition("::")[2]
    build = f"{run.subject.cli}-{run.subject.version}"
    for spelling in (f"[{build}]", f"{build}-", f"-{build}"):
        name = name.replace(spelling, "", 1) if build in name else name
    outcome, reason = _outcome(run)
    path = file.name if file.is_absolute() else file.as_posix()
    result = own_results.result(
        run.lab,
        basis="test",
        id=f"{path}::{name}",
        claim=(inspect.getdoc(item.function) or name).partition("\n\n")[0],
        path=f"{path}::{name.partition('[')[0]}",
        source=inspect.getsource(item.function),
        outcome=outcome,
        reason=reason,
        project=project,
    )
    target = Selection.of(item.config).target(run.subject, run.lab.build.sha256)
    green = not any(report.failed for report in run.reports) and outcome != "error"
    kept = [str(run.lab.root)] if item.config.option.clivet_keep else []
    cell = CellReport(Observation(target=target, result=result), green, True, kept)
    return msgspec.json.encode(cell).decode()


def _outcome(run: Run) -> tuple[Outcome, str]:
    if run.faults:
        return "error", run.faults[0]
    for report in run.reports:
        if report.skipped and not hasattr(report, "wasxfail"):
            return "not-run", "the test was skipped"
        if not report.passed:
            crash = getattr(report.longrepr, "reprcrash", None)
            reason = crash.message if crash else str(report.longrepr)
            return "fails" if report.when == "call" and run.asked else "error", reason
    return ("holds", "") if run.asked else ("not-run", own_results.UNASKED)
