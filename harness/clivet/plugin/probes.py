"""Reads a probe's `claim` marker, with the same rules as a scenario's keys."""

# pydantic copies a mutable default for each instance.
# ruff: noqa: RUF012

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import pytest
from pydantic import Field

from clivet import locations
from clivet.claims.claim import Claim
from clivet.claims.document import InvalidScenario
from clivet.claims.fields import Cli, Many, suggest
from clivet.claims.validation import Faults, validate
from clivet.plugin import probe_source, software
from clivet.plugin.cell import Declared
from clivet_reports.record import Software
from clivet_reports.redaction import Secrets


class Marker(Claim):
    matrix: dict[str, Annotated[Many[Any], Field(min_length=1)]] = {}
    others: Many[Cli] = Field([], description="Further CLIs for the lab.")


@dataclass(frozen=True)
class Probe:
    marker: Marker
    declared: Declared

    @property
    def points(self) -> list[dict[str, Any]]:
        matrix = self.marker.matrix
        return [dict(zip(matrix, values, strict=True)) for values in product(*matrix.values())]

    @property
    def labels(self) -> list[str]:
        return [", ".join(f"{k}={v}" for k, v in point.items()) for point in self.points]


def read(mark: pytest.Mark, definition: pytest.Function, shown: str) -> Probe:
    """Raises InvalidScenario with every mistake in the marker."""
    function, path = definition.function, definition.path
    line = function.__code__.co_firstlineno
    data = {"topic": path.parent.name, "via": "bare", **mark.kwargs}
    data |= dict(zip(("id", "claim"), mark.args, strict=False))
    try:
        marker = validate(Marker, data)
        mistakes = _loose_ends(marker, function, probe_source.read(path))
    except Faults as error:
        mistakes = [fault.message for fault in error.faults]
    if mistakes:
        raise InvalidScenario("\n".join(f"{shown}:{line}:1: {text}" for text in mistakes))
    name = function.__qualname__.replace(".", "::")
    digest = probe_source.digest(path, name.partition("::")[0], _conftests(definition))
    parameters = inspect.signature(function).parameters.values()
    defaults = {each.name: each.default for each in parameters if each.default is not each.empty}
    given = marker.model_dump(include={"matrix", "controls"}) | {"vars": defaults}
    declared = Declared(
        marker,
        "probe",
        f"{shown}::{name}",
        line,
        digest,
        Secrets.declared_in(given),
        () if software.is_bundled(path) else _software(marker, definition),
        others=dict.fromkeys(marker.clis, frozenset(marker.others)),
    )
    return Probe(marker, declared)


def _software(marker: Marker, definition: pytest.Function) -> tuple[Software, ...]:
    project = locations.project(definition.config.invocation_params.dir)
    files = (definition.path, *_conftests(definition))
    text = "\n".join(file.read_text(encoding="latin-1") for file in files)
    return software.reached(project, text, marker.needs)


def _conftests(definition: pytest.Function) -> list[Path]:
    """Those that give the probe a fixture."""
    plugins = definition.config.pluginmanager.get_plugins()
    files = {Path(getattr(plugin, "__file__", None) or ""): plugin for plugin in plugins}
    return [
        file
        for file, plugin in files.items()
        if file.name == "conftest.py"
        and definition.path.is_relative_to(file.parent)
        and any(
            getattr(value, "name", None) in definition.fixturenames
            for value in vars(plugin).values()
        )
    ]


def _loose_ends(
    marker: Marker, function: Callable[..., Any], module: probe_source.Module
) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    variables = [each.name for each in parameters if each.default is not each.empty]
    mistakes = [
        f'no parameter with a default is named "{name}"{suggest(name, variables)}'
        for name in [*marker.matrix, *(name for each in marker.controls for name in each.set)]
        if name not in variables
    ]
    if any(control.without or control.replace for control in marker.controls):
        mistakes.append("a probe has no steps, so its controls can only use set")
    if any(mark.name == "parametrize" for mark in getattr(function, "pytestmark", ())):
        mistakes.append("a probe is one claim; use matrix={...} in place of parametrize")
    named = [control.breaks for control in marker.controls]
    named += [name for known in marker.known for name in known.fails]
    if not module.computes_ids:
        mistakes += [
            f'no check has the id "{name}"{suggest(name, module.check_ids)}'
            for name in dict.fromkeys(named)
            if name not in module.check_ids
        ]
    return mistakes


PROBE = pytest.StashKey[Probe]()
