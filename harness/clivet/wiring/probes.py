"""Reads a probe's `claim` marker, with the same rules as a scenario's keys."""

# pydantic copies a mutable default for each instance.
# ruff: noqa: RUF012

from __future__ import annotations

import ast
import copy
import hashlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any

import pytest
from pydantic import Field

from clivet.scenario.claim import Claim
from clivet.scenario.document import InvalidScenario
from clivet.scenario.fields import Cli, Many, suggest
from clivet.scenario.validation import Faults, validate
from clivet.wiring.cell import Declared

_WORDING = ("id", "claim", "limits", "topic", "known")


class Marker(Claim):
    matrix: dict[str, Many[Any]] = {}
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


def read(mark: pytest.Mark, function: Callable[..., Any], path: Path, shown: str) -> Probe:
    """Raises InvalidScenario with every mistake in the marker."""
    line = function.__code__.co_firstlineno
    data = {"topic": path.parent.name, "via": "bare", **mark.kwargs}
    data |= dict(zip(("id", "claim"), mark.args, strict=False))
    module = _module(path)
    try:
        marker = validate(Marker, data)
        mistakes = _loose_ends(marker, function, module)
    except Faults as error:
        mistakes = [fault.message for fault in error.faults]
    if mistakes:
        raise InvalidScenario("\n".join(f"{shown}:{line}:1: {text}" for text in mistakes))
    name = function.__qualname__.replace(".", "::")
    digest = _digest(module, function.__name__, marker)
    return Probe(marker, Declared(marker, "probe", f"{shown}::{name}", line, digest))


def _loose_ends(marker: Marker, function: Callable[..., Any], module: Module) -> list[str]:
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
            f'no check has the id "{name}"{suggest(name, module.ids)}'
            for name in dict.fromkeys(named)
            if name not in module.ids
        ]
    return mistakes


@dataclass(frozen=True)
class Module:
    shared: str
    """The source of all that is not a probe, without comments and docstrings."""
    probes: dict[str, str]
    ids: set[str]
    computes_ids: bool


@lru_cache(maxsize=1)
def _module(path: Path) -> Module:
    tree = ast.parse(path.read_bytes())
    firsts = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef) and ast.get_docstring(
            node
        ):
            node.body[0] = ast.Pass()
            if len(node.body) > 1:
                del node.body[0]
        if isinstance(node, ast.Call):
            if isinstance(node.func, ast.Name) and node.func.id == "check":
                firsts += node.args[:1]
            elif any(isinstance(each, ast.Name) and each.id == "check" for each in node.args):
                firsts.append(node)  # A helper, perhaps in another module, makes checks of its own.
    probes, shared = {}, []
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef) and any(
            "mark.claim(" in ast.unparse(decorator) for decorator in statement.decorator_list
        ):
            bare = copy.copy(statement)
            bare.decorator_list, bare.name = [], "probe"
            probes[statement.name] = ast.unparse(bare)
        elif not isinstance(statement, ast.Import | ast.ImportFrom):
            shared.append(ast.unparse(statement))
    ids = {str(first.value) for first in firsts if isinstance(first, ast.Constant)}
    computed = any(not isinstance(first, ast.Constant) for first in firsts)
    return Module("\n".join(shared), probes, ids, computed)


def _digest(module: Module, name: str, marker: Marker) -> str:
    run = (module.shared, module.probes.get(name), marker.model_dump(exclude=set(_WORDING)))
    return hashlib.sha256(ascii(run).encode("ascii")).hexdigest()[:16]


PROBE = pytest.StashKey[Probe]()
