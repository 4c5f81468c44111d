"""Reduces JSON records to their field names and types, which hold no text from the session."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from clivet_reports.record import Shape, ShapeSource

_MAX_DEPTH = 6
_TYPES = {
    dict: "object",
    list: "array",
    str: "string",
    bool: "boolean",
    int: "number",
    float: "number",
    type(None): "null",
}
# Any other key is data, such as an id, a path or a model's name, and not part of the format.
_FIELD_NAME = re.compile(r"(x\.ai/)?[A-Za-z_$][A-Za-z_]*(\d{1,3}[A-Za-z_]*)?")
# What lies below these is chosen by the model or by a tool's author.
_FREE_FORM = frozenset({"input_schema", "inputSchema", "parameters", "properties", "env"})


def shapes_of(source: ShapeSource, records: Iterable[tuple[str, object]]) -> tuple[Shape, ...]:
    """One shape for each kind among `records`, which are pairs of a kind and decoded JSON."""
    fields: dict[str, set[str]] = defaultdict(set)
    for kind, value in records:
        _collect(value, "", fields[kind], _MAX_DEPTH)
    return tuple(
        Shape(source=source, kind=kind, fields=tuple(sorted(fields[kind])))
        for kind in sorted(fields)
    )


def tool_shapes(names: Iterable[str]) -> tuple[Shape, ...]:
    """The shapes that stand for the tools offered to the model."""
    return tuple(Shape(source="tools", kind=name) for name in sorted(set(names)))


def _collect(value: object, path: str, found: set[str], depth: int) -> None:
    if path:
        found.add(f"{path}:{_TYPES[type(value)]}")
    if depth == 0:
        return
    if isinstance(value, list):
        for item in value:
            _collect(item, f"{path}[]", found, depth - 1)
    elif isinstance(value, dict):
        prefix = f"{path}." if path else ""
        for key, item in value.items():
            _collect(item, prefix + _name(key), found, 0 if key in _FREE_FORM else depth - 1)


@lru_cache(maxsize=4096)
def _name(key: str) -> str:
    return key if _FIELD_NAME.fullmatch(key) else "*"
