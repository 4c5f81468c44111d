"""Gathers cells from the test reports, writes the evidence and shows the matrix."""

from collections.abc import Generator
from typing import Any

import msgspec
import pytest

from clivet import locations
from clivet.plugin import matrix
from clivet.plugin.selection import Selection, evidence_folder
from clivet_reports import store
from clivet_reports.assemble import Observation, assemble
from clivet_reports.errors import ReportError
from clivet_reports.summary import append_job_summary
from clivet_runtime import __version__
from clivet_runtime.system.wine import under_wine

_LETTERS = {"holds": ".", "unproven": "u", "fails": "k", "not-run": "s"}


class CellReport(msgspec.Struct):
    """What a cell's test report carries."""

    observation: Observation
    green: bool
    has_build: bool
    """A version that could not be fetched may not exist, so it gets no record."""
    kept_labs: list[str]


def create(config: pytest.Config) -> Results:
    return Results(config)


class Results:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._selection = Selection.of(config)
        self._cells: list[CellReport] = []
        self._refused = False
        self._trouble: str | None = None
        self._note: str | None = None

    def take(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        if report.when == "collect":
            self._refused = True
        else:
            self._cells.append(msgspec.json.decode(report.clivet, type=CellReport))

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["clivet"] = self._selection.for_workers()

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        if not hasattr(report, "clivet") or report.failed or report.when == "teardown":
            return None
        outcome = str(dict(report.user_properties)["outcome"])
        category = {"fails": "xfailed", "not-run": "skipped"}.get(outcome, "passed")
        return category, _LETTERS[outcome], "KNOWN" if outcome == "fails" else outcome.upper()

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None]:
        """Also runs after Ctrl-C, with the cells that had finished."""
        self._write()
        ran = any(cell.observation.result.outcome != "not-run" for cell in self._cells)
        only_cells = (
            session.testscollected == len(self._cells) and not session.config.option.collectonly
        )
        if self._refused:
            session.exitstatus = pytest.ExitCode.INTERRUPTED
        elif _gave_up(session) or (self._trouble and session.exitstatus == pytest.ExitCode.OK):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        elif only_cells and not ran and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED
        yield

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if not self._cells:
            return
        terminalreporter.section("claims")
        for line in matrix.lines([(cell.observation, cell.green) for cell in self._cells]):
            for text, markup in line:
                terminalreporter.write(text, **dict.fromkeys(markup, True))
            terminalreporter.write("\n")
        for cell in self._cells:
            target, name = cell.observation.target, cell.observation.result.id
            for lab in cell.kept_labs:
                terminalreporter.line(f"kept {name} on {target.cli} {target.version}: {lab}")
        if budget := self._selection.live_budget:
            used = sum(cell.observation.tokens for cell in self._cells)
            terminalreporter.line(f"{used:,} tokens used, of a budget of {budget:,}")
        if self._note:
            terminalreporter.line(self._note)
        if self._trouble:
            terminalreporter.line(self._trouble, red=True)

    def _write(self) -> None:
        if under_wine():
            self._note = "no evidence was written: a run under Wine says nothing about Windows"
            return
        observations = [cell.observation for cell in self._cells if cell.has_build]
        # A cell that did not run fetched nothing, but belongs in the same record as the rest.
        hashed = {_unhashed(o).target: o.target for o in observations if o.target.sha256}
        records = assemble(
            (
                o if o.target.sha256 else _moved(o, hashed.get(o.target, o.target))
                for o in observations
            ),
            __version__,
        )
        folder = evidence_folder(self._config)
        try:
            for record in records:
                store.write(folder, record)
            start = self._config.invocation_params.dir
            shown = locations.evidence(self._config.option.clivet_evidence, start)
            self._note = f"evidence: {shown} ({len(records)} new)"
            append_job_summary(records)
        except (OSError, ReportError) as error:
            self._trouble = f"the evidence could not be written: {error}"


def _gave_up(session: pytest.Session) -> bool:
    """After `-x`, pytest-xdist exits with 2, which for clivet means bad usage."""
    option = session.config.option
    return bool(option.clivet_only and 0 < (option.maxfail or 0) <= session.testsfailed)


def _moved(observation: Observation, target: Any) -> Observation:
    return msgspec.structs.replace(observation, target=target)


def _unhashed(observation: Observation) -> Observation:
    return _moved(observation, msgspec.structs.replace(observation.target, sha256=""))
