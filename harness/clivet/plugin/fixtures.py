"""The fixtures of a probe. Each trial, and so each control, gets them afresh."""

import inspect
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

import pytest

from clivet.builds import Build
from clivet.claims.trial import Finding, Trial
from clivet.deadline import Deadline
from clivet.plugin.cell import CELL, RUNNING
from clivet.plugin.execution import fetch
from clivet.plugin.probes import PROBE
from clivet.plugin.selection import Selection
from clivet_reports.record import ShapeSource
from clivet_reports.shapes import shapes_of
from clivet_runtime import sessions
from clivet_runtime.errors import DispatchError
lazy from clivet.lab import Lab
lazy from clivet.model.server import ModelServer
lazy from clivet.probe.session import Raw, Starter
lazy from clivet.scenario.run import wording

_EVENTS_KEPT = 3
_KINDS_KEPT = 5


class Checker:
    """The `check` fixture. Only what goes through it can make a claim `fail`."""

    def __init__(self, trial: Trial, file: str, cli: str) -> None:
        self._trial, self._file, self._cli = trial, file, cli
        self.started: Sequence[Raw] = ()
        self.seen: dict[ShapeSource, list[tuple[str, object]]] = {}

    def __call__(
        self, id: str, passed: object, detail: str = "", events: Iterable[str] = ()
    ) -> bool:
        """Record a check and carry on. `detail` is "wanted X; Y", or only what went wrong."""
        _require_value(passed)
        shown = tuple(map(str, events))[-_EVENTS_KEPT:]
        if not (passed or shown or self._trial.control):
            shown = self._last_done()
        # What went wrong is untrue of a check that passed, so the evidence must not show it.
        wanted, found = "", str(detail)
        if found.startswith("wanted "):
            wanted, _, found = found.partition("; ")
        finding = Finding(
            bool(passed), wanted, "" if passed else found, shown, id, line=self._line()
        )
        self._trial.record(finding)
        return bool(passed)

    def given(self, passed: object, what: str) -> None:
        """A precondition. If it is false, the cell is an `error`."""
        _require_value(passed)
        name = f"given-{len(self._trial.findings) + 1}"
        self._trial.record(Finding(bool(passed), what, id=name, given=True, line=self._line()))

    def saw(self, source: ShapeSource, kind: str, message: object) -> None:
        """Note a message from the CLI, whose shape goes into the evidence for `clivet diff`."""
        self.seen.setdefault(source, []).append((kind, message))

    def _last_done(self) -> tuple[str, ...]:
        """What the CLI last did, for a failed check that names no event."""
        lab = self._trial.lab
        if lab is None:
            return ()
        done = []
        with suppress(DispatchError, OSError):  # A probe may have damaged the log on purpose.
            for session in sessions.home(self._cli, lab.env).sessions()[:1]:
                events = [event for event in session.read().events if event.kind != "notice"]
                done += [f"log: {wording.event(event)}" for event in events[-_EVENTS_KEPT:]]
        for cli in self.started[-1:]:
            kinds = [kind for kind, _ in groupby(map(cli.kind_of, list(cli.messages)))]
            done += [f"last messages: {', '.join(kinds[-_KINDS_KEPT:])}"] if kinds else []
        asked = [
            each for each in lab.model.requests if each.cli == self._cli and each.kind == "main"
        ]
        done.append(f"last {wording.request(asked[-1])}" if asked else "no request to the model")
        return tuple(done)

    def _line(self) -> int:
        frame = inspect.currentframe()
        while frame and frame.f_code.co_filename != self._file:
            frame = frame.f_back
        return frame.f_lineno if frame else 0


def _require_value(condition: object) -> None:
    if callable(condition) or isinstance(condition, Iterator):
        raise TypeError(f"a {type(condition).__name__} is always true; call it, or use any or all")


def _running(request: pytest.FixtureRequest) -> Any:
    if RUNNING not in request.node.stash:
        pytest.fail(f"the fixture {request.fixturename} is for functions with a claim marker")
    return request.node.stash[RUNNING]


def build(request: pytest.FixtureRequest) -> Build:
    """The CLI under test."""
    found: Build = _running(request)[0].build
    return found


def lab(request: pytest.FixtureRequest) -> Iterator[Lab]:
    """A fresh home, workspace and model for the CLI under test."""
    bench, trial = _running(request)
    selection = Selection.of(request.config)
    others = set(request.node.stash[PROBE].marker.others) - {bench.build.cli}
    companions = [fetch(request.config, selection.companion(cli)) for cli in sorted(others)]
    with trial.open_lab(bench, companions) as opened:
        yield opened


def model(lab: Lab) -> ModelServer:
    """The lab's model server."""
    return lab.model


def deadline(request: pytest.FixtureRequest) -> Deadline:
    """The time that is left to the probe."""
    _running(request)
    return Deadline(request.node.stash[CELL].seconds)


def check(request: pytest.FixtureRequest) -> Iterator[Checker]:
    """Records the probe's checks."""
    bench, trial = _running(request)
    checker = Checker(trial, request.function.__code__.co_filename, bench.build.cli)
    yield checker
    for source, messages in checker.seen.items() if trial.control is None else ():
        trial.shapes.update(shapes_of(source, messages))


def clivet_cell(request: pytest.FixtureRequest) -> None:
    """Its parameters make one item of each of a probe's cells."""


def raw(build: Build, lab: Lab, deadline: Deadline, check: Checker) -> Iterator[Starter]:
    """Starts the CLI under test on its own protocol."""
    starter = Starter(build, lab, deadline)
    check.started = starter.started
    yield starter
    starter.close()
    for cli in starter.started:
        for message in cli.messages:
            check.saw("protocol", cli.kind_of(message), message)


def offer(module: pytest.Module) -> None:
    """To a module with probes alone, so that a project's own `model` stays its other tests'."""
    for fixture in (build, lab, model, deadline, check, raw, clivet_cell):
        if fixture.__name__ not in vars(module.obj):
            pytest.register_fixture(name=fixture.__name__, func=fixture, node=module)
