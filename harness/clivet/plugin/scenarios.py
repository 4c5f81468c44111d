"""A scenario file as a pytest collector, and its cells as items."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import pytest

from clivet import builds
from clivet.claims.document import InvalidScenario
from clivet.deadline import Deadline
from clivet.errors import NotRun
from clivet.plugin.cell import CELL, RUNNING, Cell, Declared, refusal
from clivet.plugin.execution import fetch
from clivet.plugin.selection import Selection
from clivet.scenario.language.loader import Scenario, load
lazy from clivet.scenario.run.runner import Runner
lazy from clivet_runtime import sandbox


class Collection(Protocol):
    def shown(self, path: Path) -> str: ...

    def cells(self, declared: Declared, points: Mapping[str, Sequence[str]]) -> Iterator[Cell]: ...


class ScenarioFile(pytest.File):
    def __init__(self, *, collection: Collection, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._collection = collection

    def collect(self) -> list[pytest.Item]:
        try:
            return list(self._items())
        except InvalidScenario as error:
            raise refusal(self, error) from error

    def _items(self) -> Iterator[pytest.Item]:
        shown = self._collection.shown(self.path)
        named = self.session.isinitpath(self.path)
        forced = self.config.option.clivet_via if named else None
        scenario = load(self.path, shown, via=forced if forced != "bare" else None)
        header = scenario.header
        line = scenario.document.position(("claim",))[0]
        declared = Declared(header, "scenario", shown, line, scenario.digest)
        labels = {cli: [script.label for script in each] for cli, each in scenario.scripts.items()}
        for cell in self._collection.cells(declared, labels):
            item = ScenarioItem.from_parent(self, name=f"{header.id}[{cell.name}]")
            item.scenario, item.stash[CELL] = scenario, cell
            yield item


class ScenarioItem(pytest.Item):
    scenario: Scenario
    fixturenames = ()
    """Many a conftest.py takes every item for a function, and asks for these."""

    def runtest(self) -> None:
        """One trial. The cell's repeats and controls each come through here."""
        cell, (bench, trial) = self.stash[CELL], self.stash[RUNNING]
        script = self.scenario.scripts[cell.subject.cli][trial.point]
        selection = Selection.of(self.config)
        others: list[builds.Build] = [
            fetch(self.config, selection.companion(cli))
            for cli in sorted(self.scenario.others[script.cli, script.label])
        ]
        with trial.open_lab(bench, others) as lab, trial.guarded():
            if script.header.sandbox and (reason := sandbox.unavailable(lab.env)):
                raise NotRun(reason)
            script = script.under(trial.control) if trial.control else script
            Runner(script, lab, Deadline(cell.seconds), cell.via, trial).run()

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.stash[CELL].declared.line - 1, self.name
