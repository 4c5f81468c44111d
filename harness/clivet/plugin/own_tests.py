"""Runs a user's ordinary test once for each build, in a lab."""

import os
import subprocess
import threading
import warnings
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from typing import Any

import pytest

from clivet import builds, clis, project_settings
from clivet.errors import ClivetError
from clivet.integration.agent_lab import AgentLab, open_lab
from clivet.integration.preload.clivet_redirect import redirecting
from clivet.interrupts import as_interrupt
from clivet.plugin.own_run import Run
from clivet.plugin.selection import Selection, Subject
lazy from clivet.plugin import own_evidence

FIXTURE = "agent_lab"

_NO_BUILD = "none of the CLIs that this test is for was selected"


_RUN = pytest.StashKey[Run]()


def create(config: pytest.Config) -> OwnTests:
    return OwnTests(config)


class OwnTests:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._kept: list[str] = []
        if config.option.clivet_live:
            raise pytest.UsageError(f"--live is for claims; {FIXTURE} has the scripted model")

    def parametrize(self, metafunc: pytest.Metafunc) -> None:
        subjects = Selection.of(self._config).subjects
        mark = metafunc.definition.get_closest_marker(FIXTURE)
        if mark and mark.args:
            names = {str(name).lower() for name in mark.args}
            if unknown := names - set(clis.names()):
                known = ", ".join(clis.names())
                pytest.fail(f"unknown CLI {min(unknown)!r}; use one of {known}", pytrace=False)
            subjects = [subject for subject in subjects if subject.cli in names]
        cases = [pytest.param(each, id=f"{each.cli}-{each.version}") for each in subjects]
        cases = cases or [pytest.param(None, id="none", marks=pytest.mark.skip(_NO_BUILD))]
        metafunc.parametrize("clivet_build", cases, indirect=True)

    def open(self, request: pytest.FixtureRequest, subject: Subject | None) -> Iterator[AgentLab]:
        __tracebackhide__ = True
        if subject is None:
            pytest.fail(f"name {FIXTURE} as an argument of the test or a fixture", pytrace=False)
        with ExitStack() as stack:
            if threading.current_thread() is threading.main_thread():
                stack.enter_context(as_interrupt())
            try:
                passed = project_settings.around(self._config.invocation_params.dir).pass_env
                keep = self._config.option.clivet_keep
                opening = open_lab([builds.fetch(subject.spec)], keep=keep, passed=passed)
                lab = stack.enter_context(opening)
            except ClivetError as error:
                raise pytest.fail.Exception(str(error), pytrace=False) from None
            run = request.node.stash[_RUN] = Run(subject, lab)
            _move_in(stack.enter_context(pytest.MonkeyPatch.context()), lab)
            yield lab
            run.faults, run.asked = lab.faults(), bool(lab.model.requests)
            started = lab.started
            if left := lab.leftovers():
                run.faults.append(f"the test left processes, which were ended: {'; '.join(left)}")
        if run.faults:
            pytest.fail("\n".join(run.faults), pytrace=False)
        if run.passed and not started:
            message = f"{request.node.name} never started {lab.build}, so it shows nothing of it"
            warnings.warn(pytest.PytestWarning(message), stacklevel=1)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if run := item.stash.get(_RUN, None):
            run.reports.append(report)
            if report.when == "teardown":
                del item.stash[_RUN]
                self._conclude(item, run, report)
            elif report.failed and hasattr(report.longrepr, "addsection"):
                report.longrepr.addsection(FIXTURE, run.lab.account())  # type: ignore[union-attr]
        return report

    def _conclude(self, item: pytest.Item, run: Run, report: pytest.TestReport) -> None:
        if self._config.option.clivet_evidence:
            report.__dict__["clivet"] = own_evidence.payload(item, run)
        elif self._config.option.clivet_keep:
            report.__dict__["clivet_kept"] = f"kept {item.nodeid}: {run.lab.root}"

    def note_kept(self, line: str) -> None:
        self._kept.append(line)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for line in self._kept:
            terminalreporter.line(line)


def _move_in(patch: pytest.MonkeyPatch, lab: AgentLab) -> None:
    """Code that runs in this process, such as an SDK, starts its CLI from `os.environ`."""
    for name in os.environ.keys() - lab.env.keys():
        patch.delenv(name)
    for name, value in lab.env.items():
        patch.setenv(name, value)
    popen: Any = subprocess.Popen
    patch.setattr(popen, "__init__", redirecting(popen.__init__))
