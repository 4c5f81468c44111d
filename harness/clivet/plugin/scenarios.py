"""A scenario file as a pytest collector, and its cells as items."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import pytest

from clivet import builds, locations
from clivet.claims.claim import WORDING
from clivet.claims.document import InvalidScenario
from clivet.deadline import Deadline
from clivet.errors import NotRun
from clivet.plugin import software
from clivet.plugin.cell import CELL, RUNNING, Cell, Declared, refusal
from clivet.plugin.execution import fetch
from clivet.plugin.selection import Selection
from clivet.scenario.language import copies
from clivet.scenario.language.loader import Scenario, load
from clivet_reports.record import Software
from clivet_reports.redaction import Secrets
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
        for subject in Selection.of(self.config).subjects:
            if subject.cli in header.clis:
                scenario.ready_for(subject.cli)
        line = scenario.document.position(("claim",))[0]
        run = {key: value for key, value in scenario.document.data.items() if key not in WORDING}
        others: dict[str, set[str]] = {}
        for (cli, _), names in scenario.others.items():
            others.setdefault(cli, set()).update(names)
        declared = Declared(
            header,
            "scenario",
            shown,
            line,
            scenario.digest,
            Secrets.declared_in(run),
            () if software.is_bundled(self.path) else self._software(scenario, run),
            scenario.digest_alone if scenario.copied else "",
            others,
        )
        labels = {cli: [script.label for script in each] for cli, each in scenario.scripts.items()}
        for cell in self._collection.cells(declared, labels):
            item = ScenarioItem.from_parent(self, name=f"{header.id}[{cell.name}]")
            item.scenario, item.stash[CELL] = scenario, cell
            yield item

    def _software(self, scenario: Scenario, run: Mapping[str, Any]) -> tuple[Software, ...]:
        copied: dict[str, dict[str, Path]] = {}
        for number, source in enumerate(sorted(scenario.copied, key=Path.as_posix)):
            # The name of a folder above is that of the checkout, which differs by machine.
            name = (
                "files" if source.name in ("", "..") or source == self.path.parent else source.name
            )
            files = {f"{number}/{inner}": file for inner, file in copies.members(source)}
            copied.setdefault(name, {}).update(files)
        project = locations.project(self.config.invocation_params.dir)
        text = "\n".join(_texts(run))
        return software.reached(project, text, scenario.header.needs, set(_commands(run)), copied)


def _texts(data: Any) -> Iterator[str]:
    if isinstance(data, dict | list):
        for value in data.values() if isinstance(data, dict) else data:
            yield from _texts(value)
    else:
        yield str(data)


def _commands(data: Any, key: str = "") -> Iterator[str]:
    """The programs of `run` steps, MCP servers, hooks and the model's own commands."""
    if isinstance(data, dict):
        for inner, value in data.items():
            is_server = key == "mcp" and not isinstance(value, dict)
            yield from _commands(value, "command" if is_server else inner)
    elif key in ("argv", "command", "shell"):
        yield from " ".join(_texts(data)).split()[:1]
    elif isinstance(data, list):
        for value in data:
            yield from _commands(value)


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
