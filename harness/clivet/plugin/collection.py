"""Turns scenario files and probes into cells, or refuses the whole run."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from pathlib import Path
from types import FunctionType

import pytest

from clivet import locations
from clivet.claims.document import InvalidScenario
from clivet.plugin.cell import CELL, INVALID, Cell, Declared, refusal
from clivet.plugin.scenarios import ScenarioFile
from clivet.plugin.selection import Selection
lazy from clivet.plugin import fixtures, probes
lazy from clivet.plugin.probes import PROBE

_PARAMETER = "clivet_cell"


def create(config: pytest.Config) -> Collection:
    return Collection(config)


class Collection:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.declared: dict[str, Declared] = {}
        self._selection = Selection.of(config)
        self._refused = False
        self._modules: set[pytest.Module] = set()

    def shown(self, path: Path) -> str:
        return locations.shown(path, self.config.invocation_params.dir)

    def _recorded(self, declared: Declared) -> str:
        """Its path in the evidence, which is the same from every folder and on every machine."""
        start = self.config.invocation_params.dir
        file, colons, function = declared.path.partition("::")
        path = start / file if (start / file).exists() else Path(file)
        shown = Path(locations.shown(path, locations.project(start)))
        return (shown.name if shown.is_absolute() else shown.as_posix()) + colons + function

    def scenario_file(self, path: Path, parent: pytest.Collector) -> ScenarioFile:
        return ScenarioFile.from_parent(parent, path=path, collection=self)

    def expect_probe(self, collector: pytest.Module, name: str, function: FunctionType) -> None:
        if not collector.istestfunction(function, name):
            where = f"{self.shown(collector.path)}:{function.__code__.co_firstlineno}:1"
            error = InvalidScenario(f"{where}: pytest would skip this probe; name it test_{name}")
            raise refusal(collector, error) from error
        module = collector.getparent(pytest.Module)
        if module and module not in self._modules:
            self._modules.add(module)
            fixtures.offer(module)

    def cells(self, declared: Declared, points: Mapping[str, Sequence[str]]) -> Iterator[Cell]:
        """The cells of a claim that this run covers. `points` has each CLI's matrix labels."""
        claim, option = declared.claim, self.config.option
        first = self.declared.setdefault(claim.id, declared)
        if first.path != declared.path:
            raise InvalidScenario(
                f"{declared.path.partition('::')[0]}:{declared.line}:1: "
                f'the id "{claim.id}" is already that of {first.path}'
            )
        if option.clivet_live and "live" not in claim.modes:
            return
        path = self._recorded(declared)
        for subject in self._selection.subjects:
            target = self._selection.target(subject)
            for via in dict.fromkeys(claim.via) if subject.cli in claim.clis else ():
                settled = self._selection.settled.has(
                    target, claim.id, via, declared.digest, declared.software
                )
                if option.clivet_via in (None, via) and not settled:
                    yield Cell(declared, path, subject, via, target.mode, (*points[subject.cli],))

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        mark = metafunc.definition.get_closest_marker("claim")
        if mark is None:
            return
        path = metafunc.definition.path
        try:
            probe = probes.read(mark, metafunc.definition, self.shown(path))
            labels = dict.fromkeys(probe.marker.clis, probe.labels)
            cells = list(self.cells(probe.declared, labels))
        except InvalidScenario as error:
            collector = metafunc.definition.parent
            assert isinstance(collector, pytest.Collector)
            raise refusal(collector, error) from error
        metafunc.fixturenames.append(_PARAMETER)
        ids = [f"{probe.marker.id}-{cell.name}" for cell in cells]
        metafunc.parametrize(_PARAMETER, [(probe, cell) for cell in cells], indirect=True, ids=ids)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        ours = self.config.option.clivet_only or INVALID in collector.stash
        if report.failed and ours:
            self._refused = True
            report.__dict__["clivet"] = None
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        kept = []
        for item in items:
            parameters = getattr(getattr(item, "callspec", None), "params", {})
            if _PARAMETER in parameters:
                if not isinstance(parameters[_PARAMETER], tuple):
                    continue  # The stand-in that pytest makes for a probe with no cells.
                item.stash[PROBE], item.stash[CELL] = parameters[_PARAMETER]
            if CELL in item.stash:
                item.extra_keyword_matches.add(item.stash[CELL].declared.claim.topic)
            if CELL in item.stash or not self.config.option.clivet_only:
                kept.append(item)
        # Workers would otherwise run what they could collect.
        items[:] = [] if self._refused else sorted(kept, key=self._round)

    def _round(self, item: pytest.Item) -> int:
        """A sweep goes version by version, so that the cache need not hold them all at once."""
        if CELL not in item.stash:
            return 0
        subject = item.stash[CELL].subject
        return [s for s in self._selection.subjects if s.cli == subject.cli].index(subject)
