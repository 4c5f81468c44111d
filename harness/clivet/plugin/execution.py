"""Runs a cell. Each of its trials is a full pass of pytest's set-up, call and tear-down."""

import inspect
import json
import os
import time
from collections.abc import Generator
from contextlib import nullcontext, suppress
from typing import Any, Literal

import msgspec
import pytest

from clivet import builds
from clivet.claims.outcome import CellOutcome, Complaint, judge
from clivet.claims.trial import Bench, Trial
from clivet.errors import ClivetError
from clivet.plugin import runner
from clivet.plugin.cell import CELL, RUNNING, Cell
from clivet.plugin.results import CellReport
from clivet.plugin.selection import Selection
from clivet_reports.assemble import Observation
from clivet_reports.redaction import Secrets
from clivet_reports.text import well_formed
lazy from clivet.plugin.probes import PROBE

_UNFETCHED = pytest.StashKey[dict[builds.Spec, ClivetError]]()


def create(config: pytest.Config) -> Execution:
    return Execution(config)


def fetch(config: pytest.Config, spec: builds.Spec) -> builds.Build:
    """Tries each download once. Call it outside a trial, or pytest hides its progress."""
    unfetched = config.stash.setdefault(_UNFETCHED, {})
    if spec not in unfetched:
        try:
            return builds.fetch(spec)
        except ClivetError as error:
            unfetched[spec] = error
    raise unfetched[spec]


class Execution:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._option: Any = config.option
        self._selection = Selection.of(config)
        self._own_secrets = Secrets.named_in(os.environ)  # A probe can pass these on.

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> Any:
        if CELL not in item.stash:
            return None
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        began = time.time()
        verdict, build = self._judge(item, nextitem)
        if not verdict.trials or build is None:  # No trial has closed the item before this one.
            runner.tear_down_for(item.session, nextitem)
        for report in self._reports(item, verdict, build, began):
            item.ihook.pytest_runtest_logreport(report=report)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        with item.stash[RUNNING][1].guarded() if RUNNING in item.stash else nullcontext():
            yield

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if RUNNING in item.stash and call.excinfo:
            trial, error = item.stash[RUNNING][1], call.excinfo.value
            try:
                with trial.guarded():
                    raise error
            except pytest.skip.Exception as reason:
                trial.not_run = reason.msg or "skipped"
            except BaseException:
                trial.error = trial.error or call.excinfo.exconly()
                trial.notes.append(report.longreprtext)
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        if RUNNING not in pyfuncitem.stash:
            return None
        trial = pyfuncitem.stash[RUNNING][1]
        parameters = inspect.signature(pyfuncitem.obj).parameters.values()
        arguments = {
            p.name: pyfuncitem.funcargs[p.name] for p in parameters if p.default is p.empty
        }
        arguments |= pyfuncitem.stash[PROBE].points[trial.point]
        pyfuncitem.obj(**arguments | (trial.control.set if trial.control else {}))
        if trial.control is None and all(finding.given for finding in trial.findings):
            raise ClivetError("the probe made no check")
        if trial.lab is None:
            raise ClivetError("the probe uses neither raw nor lab, so no CLI ran")
        return True

    def _judge(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> tuple[CellOutcome, builds.Build | None]:
        cell, option = item.stash[CELL], self._option
        if obstacle := cell.obstacle(option.clivet_slow or item.session.isinitpath(item.path)):
            return CellOutcome("not-run", obstacle), None
        first_try = cell.subject.spec not in self._config.stash.get(_UNFETCHED, {})
        try:
            build = fetch(self._config, cell.subject.spec)
        except ClivetError as error:
            if not first_try:
                return CellOutcome("not-run", f"{cell.subject.spec} could not be fetched"), None
            complaint = Complaint("error", str(error), Trial())
            return CellOutcome("error", "the build could not be fetched", "", [complaint]), None
        for cli in sorted(cell.declared.others.get(cell.subject.cli, ())):
            with suppress(ClivetError):  # The trial that needs it says why it is not there.
                fetch(self._config, self._selection.companion(cli))
        live = self._selection.live
        bench = Bench(build, cell.via, option.clivet_keep, live, option.clivet_unconfined)

        def run(trial: Trial) -> None:
            trial.secrets = cell.declared.secrets | self._own_secrets
            item.stash[RUNNING] = (bench, trial)
            runner.run_unreported(item, nextitem)
            del item.stash[RUNNING]
            if not (trial.findings or trial.control or trial.error or trial.not_run):
                trial.not_run = "pytest did not run it"  # As with --setup-only.

        return judge(
            cell.plan(option.clivet_repeat or 1, not option.clivet_no_controls), run
        ), build

    def _reports(
        self, item: pytest.Item, verdict: CellOutcome, build: builds.Build | None, began: float
    ) -> list[pytest.TestReport]:
        """An `error` is a failed set-up, which pytest and JUnit tell from a failed test."""
        cell, ended = item.stash[CELL], time.time()
        properties = [*item.user_properties, ("claim", cell.declared.claim.id)]
        properties += [("outcome", verdict.outcome)]

        def report(
            when: Literal["setup", "call", "teardown"], outcome: Any = "passed", **extra: Any
        ) -> pytest.TestReport:
            seconds = ended - began if "clivet" in extra else 0
            return pytest.TestReport(
                item.nodeid,
                item.location,
                keywords=dict.fromkeys(item.keywords, 1),
                outcome=outcome,
                longrepr=extra.pop("longrepr", None),
                when=when,
                start=began,
                stop=ended,
                duration=seconds,
                user_properties=properties,
                **extra,
            )

        main: dict[str, Any] = {"clivet": self._payload(cell, verdict, build)}
        if verdict.complaints:
            main |= {"outcome": "failed", "longrepr": cell.message(verdict, self._repeating())}
        elif verdict.outcome in ("not-run", "fails"):
            where = (
                cell.declared.path,
                cell.declared.line,
                cell.declared.secrets.hide(verdict.known or verdict.reason),
            )
            main |= {"outcome": "skipped", "longrepr": where}
            main |= {"wasxfail": verdict.known} if verdict.known else {}
        if verdict.outcome == "error":
            return [report("setup", **main), report("teardown")]
        return [report("setup"), report("call", **main), report("teardown")]

    def _payload(self, cell: Cell, verdict: CellOutcome, build: builds.Build | None) -> str:
        """Text travels to the controlling process whatever lies between."""
        trials = verdict.trials
        observation = Observation(
            target=self._selection.target(cell.subject, build.sha256 if build else ""),
            result=cell.result(verdict),
            shapes=tuple(sorted({shape for trial in trials for shape in trial.shapes})),
            tokens=sum(trial.tokens for trial in trials),
        )
        kept = [
            f"{trial.lab.root} {trial.shown(f'(control: {trial.control})')}"
            if trial.control
            else str(trial.lab.root)
            for trial in trials
            if trial.lab and trial.lab.keep
        ]
        unfetched = cell.subject.spec in self._config.stash.get(_UNFETCHED, {})
        payload = CellReport(observation, not verdict.complaints, not unfetched, kept)
        return well_formed(json.dumps(msgspec.to_builtins(payload), ensure_ascii=False))

    def _repeating(self) -> list[str]:
        """The options that a command needs to repeat a cell of this run."""
        option = self._option
        flags = {"--live": option.clivet_live, "--unconfined": option.clivet_unconfined}
        repeat = ["--repeat", str(option.clivet_repeat)] if option.clivet_repeat else []
        # The address is private, and this goes into logs and JUnit files.
        values = {
            "--endpoint": option.clivet_endpoint and "URL",
            "--model": option.clivet_model,
            "--label": option.clivet_label,
        }
        named = [word for name, value in values.items() if value for word in (name, value)]
        return [flag for flag, given in flags.items() if given] + named + repeat
