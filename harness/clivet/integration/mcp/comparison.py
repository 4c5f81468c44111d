"""Sets a server's tools beside what a model was given. It does no I/O."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Any, Literal

from clivet.clis.integrating import Offered

Json = Mapping[str, Any]

_NAME_KEPT = 20  # Of a long name, a CLI keeps at least this much before it adds a hash.
_SHOWN = 60
_MAPS_OF_SCHEMAS = ("properties", "$defs", "definitions")
_SCHEMAS = ("items", "prefixItems", "anyOf", "oneOf", "allOf", "additionalProperties")
# A type has its own way to say these.
_IN_ANY_TYPE = frozenset({"type", "required", "$ref", "$schema"})


@dataclass(frozen=True)
class Change:
    kind: Literal["dropped", "cut", "rewritten", "added"]
    place: str
    """`description`, or a path into the input schema."""
    detail: str = ""


@dataclass(frozen=True)
class Fate:
    """What became of one tool. One that does not reach the model has no `name`."""

    tool: str | None
    """Its name on the server, unless the server lists it only for this CLI."""
    name: str | None
    as_type: bool = False
    changes: tuple[Change, ...] = ()


def compare(tools: Sequence[Json], offered: Sequence[Offered]) -> list[Fate]:
    pairs = _paired(tools, offered)
    fates = [
        Fate(tool["name"], seen.name, seen.schema is None, tuple(_changes(tool, seen)))
        if (seen := pairs.get(index))
        else Fate(tool["name"], None)
        for index, tool in enumerate(tools)
    ]
    known = {seen.name for seen in pairs.values()}
    return fates + [Fate(None, seen.name) for seen in offered if seen.name not in known]


def _paired(tools: Sequence[Json], offered: Sequence[Offered]) -> dict[int, Offered]:
    """The CLIs replace characters, cut names and add hashes, so the closest go together first."""
    plain = [_plain(seen.bare) for seen in offered]
    candidates = []
    for index, tool in enumerate(tools):
        name = _plain(tool["name"])
        for other, seen in enumerate(offered):
            if plain[other].startswith(name[:_NAME_KEPT]):
                described = seen.description == _description(tool)
                closeness = SequenceMatcher(None, tool["name"], seen.bare).quick_ratio()
                rank = (plain[other] == name, described, seen.bare == tool["name"], closeness)
                candidates.append((rank, index, other))
    pairs: dict[int, Offered] = {}
    taken: set[int] = set()
    for (same_name, described, *_), index, other in sorted(candidates, reverse=True):
        is_cut = len(tools[index]["name"]) > _NAME_KEPT
        if index not in pairs and other not in taken and (same_name or described or is_cut):
            pairs[index] = offered[other]
            taken.add(other)
    return pairs


def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def _description(tool: Json) -> str:
    return str(tool.get("description") or "")


def _changes(tool: Json, seen: Offered) -> Iterator[Change]:
    yield from _of_value("description", _description(tool).strip(), seen.description.strip())
    schema = tool.get("inputSchema", {})
    if seen.schema is None:
        yield from _missing_from_type("", schema, " ".join(seen.type.replace("//", " ").split()))
    else:
        yield from _of_value("", schema, seen.schema)


def _of_value(place: str, sent: Any, got: Any) -> Iterator[Change]:
    if isinstance(sent, dict) and isinstance(got, dict):
        for key in sent | got:
            inner = _below(place, key)
            if key not in got:
                yield Change("dropped", inner, _shown(sent[key]))
            elif key not in sent:
                yield Change("added", inner, _shown(got[key]))
            else:
                yield from _of_value(inner, sent[key], got[key])
    elif isinstance(sent, list) and isinstance(got, list) and len(sent) == len(got):
        for index, (one, other) in enumerate(zip(sent, got, strict=True)):
            yield from _of_value(f"{place}[{index}]", one, other)
    elif sent != got or isinstance(sent, bool) != isinstance(got, bool):
        yield _of_scalar(place or "inputSchema", sent, got)


def _of_scalar(place: str, sent: Any, got: Any) -> Change:
    if isinstance(sent, str) and isinstance(got, str):
        kept = sum(1 for _ in takewhile(bool, map(str.__eq__, sent, got, strict=False)))
        if not got:
            return Change("dropped", place, _shown(sent))
        if sent in got:
            return Change("added", place, _shown(got.replace(sent, "", 1).strip()))
        if kept * 2 > len(got) and len(got) < len(sent):  # The rest is a mark of the cut.
            return Change("cut", place, f"to {kept:,} of {len(sent):,} characters")
    return Change("rewritten", place, f"{_shown(sent)} became {_shown(got)}")


def _missing_from_type(place: str, schema: Any, text: str) -> Iterator[Change]:
    """A type has no form to compare, so this tells what it does not mention at all."""
    for index, item in enumerate(schema) if isinstance(schema, list) else ():
        yield from _missing_from_type(f"{place}[{index}]", item, text)
    for key, value in schema.items() if isinstance(schema, dict) else ():
        inner = _below(place, key)
        if key in _MAPS_OF_SCHEMAS and isinstance(value, dict):
            for name, item in value.items():
                if key == "properties" and not re.search(rf'(?<!\w){re.escape(name)}"?\??:', text):
                    yield Change("dropped", _below(inner, name), _shown(item))
                else:
                    yield from _missing_from_type(_below(inner, name), item, text)
        elif key in _SCHEMAS:
            yield from _missing_from_type(inner, value, text)
        elif key not in _IN_ANY_TYPE and not _mentions(text, key, value):
            yield Change("dropped", inner, _shown(value))


def _mentions(text: str, key: str, value: Any) -> bool:
    if key == "description":
        return " ".join(str(value).replace("//", " ").split()) in text
    if key in ("enum", "const"):
        values = value if key == "enum" and isinstance(value, list) else [value]
        return all(json.dumps(each, ensure_ascii=False) in text for each in values)
    spelt = re.escape(value if isinstance(value, str) else json.dumps(value))
    return bool(re.search(rf'{re.escape(key)}"?[:= ]+"?{spelt}', text))


def _below(place: str, key: str) -> str:
    return f"{place}.{key}" if place else key


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}…"
