"""Reads a YAML file into plain data that remembers where each value was written.

Every scalar stays the text that its author typed, so `no`, `0.170` and `1:30` are not retyped.
The schema decides what is a number or a flag.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from clivet.errors import UsageError

MAX_BYTES = 1 << 20
MAX_DEPTH = 64
MAX_VALUES = 100_000

Place = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""

_TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep"
_TAB = "indent with spaces, not tabs"
_NO_BREAK = "there is a no-break space where a plain one belongs"
_ODD_SPACE = "[\xa0\u2000-\u200b\u202f\u205f\u3000]"
_WRONG_SPACES = (
    (r"^[ -]*\t(?=\s*\S)", _TAB),
    (rf"^[ -]*{_ODD_SPACE}|[:,\[{{] *{_ODD_SPACE}", _NO_BREAK),
)
# YAML takes such a space for a letter, so these parse, but not as they look.
_MISREAD = re.compile(rf"^-?{_ODD_SPACE}|[:#]{_ODD_SPACE}|{_ODD_SPACE}(#|$)")
_LIKELY_CAUSES = (
    (r"(?m)^```", "remove the Markdown fence"),
    (r":\s+([`@%]|\{[{%]|[^\s\"'{\[][^\n]*: )[^\n]*$", "put the value in quotes"),
)
_JSON_SCALAR = re.compile(r"(?ai)true|false|null|-?(0|[1-9]\d{0,17})(\.0|\.\d{0,16}[1-9])?")


class InvalidScenario(UsageError):
    """Holds every mistake in a file, one `file:line:column: message` to a line."""


class Plain(str):
    """A scalar that was written without quotes."""


class Spelt(str):
    """A value such as `False` or `0.00001`, kept as text because JSON would print it otherwise."""

    def value(self) -> Any:
        return json.loads(self.lower())

    def __bool__(self) -> bool:
        return bool(self.value())


def typed(value: Any, *, keep_spelling: bool = False) -> Any:
    """Give types to free-form data. What would lose by it, such as `1.10`, stays text."""
    if isinstance(value, dict):
        return {str(key): typed(item, keep_spelling=keep_spelling) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item, keep_spelling=keep_spelling) for item in value]
    if isinstance(value, Plain) and _JSON_SCALAR.fullmatch(value):
        spelt = Spelt(value)
        return spelt if keep_spelling and json.dumps(spelt.value()) != value else spelt.value()
    return str(value) if isinstance(value, Plain) else value


class Document:
    """One file's data, and the mistakes found in it so far."""

    def __init__(self, path: Path, shown: str, list_is: str | None = None) -> None:
        """With `list_is`, the file may be a bare list, which stands under that key."""
        self.path, self._list_is = path, list_is
        self.shown = shown
        self.misspelt: dict[Place, str] = {}
        """How each key was written that `data` holds under its right name."""
        self._keys: dict[Place, tuple[int, int]] = {}
        self._values: dict[Place, tuple[int, int]] = {(): (1, 1)}
        self._faults: set[tuple[tuple[int, int], str]] = set()
        self._anchors: dict[str, tuple[Any, int, int, int]] = {}
        self._count = self._size = self._deepest = 0
        self.data = self._read()

    def position(self, place: Place, *, key: bool = False) -> tuple[int, int]:
        """The line and column of `place`, or of the nearest thing around it that was written."""
        place = tuple(self.misspelt.get(place[: n + 1], part) for n, part in enumerate(place))
        if key and place in self._keys:
            return self._keys[place]
        while place not in self._values:
            place = place[:-1]
        return self._values[place]

    def fault(self, place: Place, message: str, *, key: bool = False) -> None:
        self._faults.add((self.position(place, key=key), message))

    @contextmanager
    def set_aside(self, which: Callable[[str], object]) -> Iterator[list[str]]:
        """The faults found in the block that `which` picks are only listed, once it ends."""
        before, messages = set(self._faults), list[str]()
        yield messages
        picked = sorted(fault for fault in self._faults - before if which(fault[1]))
        self._faults.difference_update(picked)
        messages += [f"line {line}: {message}" for (line, _), message in picked]

    @property
    def sound(self) -> bool:
        return not self._faults

    def error(self) -> InvalidScenario:
        return InvalidScenario(
            "\n".join(
                f"{self.shown}:{line}:{column}: {message}"
                for (line, column), message in sorted(self._faults)
            )
        )

    def _fatal(self, mark: Any, message: str) -> InvalidScenario:
        self._faults.add((_position(mark), message))
        return self.error()

    def _read(self) -> dict[str, Any]:
        try:
            with self.path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise self._fatal(None, f"cannot read it: {error.strerror}") from None
        if len(content) > MAX_BYTES:
            raise self._fatal(None, "the file is over 1 MiB; move large text out with {from: PATH}")
        try:
            data = self._only_document(yaml.parse(content, Loader=yaml.CBaseLoader))
        except yaml.MarkedYAMLError as error:
            self._faults.add(_syntax_error(error, content))
            raise self.error() from None
        except yaml.reader.ReaderError as error:
            line = content.count(b"\n", 0, error.position) + 1
            self._faults.add(((line, 1), f"{error.reason}; save the file as UTF-8 text"))
            raise self.error() from None
        if self._list_is and isinstance(data, list):
            for positions in (self._keys, self._values):
                positions.update({(self._list_is, *at): to for at, to in positions.items()})
            return {self._list_is: data}
        if not isinstance(data, dict):
            wanted = (
                "a list" if self._list_is else "a mapping with the keys claim, steps and expect"
            )
            raise self._fatal(None, f"expected {wanted}")
        return data

    def _only_document(self, events: Iterator[Any]) -> Any:
        data = None
        for event in events:
            if isinstance(event, yaml.NodeEvent):
                if data is None:
                    data = self._node(event, events, ())
                elif getattr(event, "value", None) != "":
                    raise self._fatal(event.start_mark, "a second document; one file, one claim")
        return data

    def _node(self, event: Any, events: Iterator[Any], place: Place) -> Any:
        self._values[place] = _position(event.start_mark)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._fatal(event.start_mark, f"*{event.anchor} names no finished anchor")
            value, count, size, height = self._anchors[event.anchor]
            self._grow(event, count, size, len(place) + height)
            return value
        if event.tag:
            self.fault(place, f"YAML tags such as {event.tag} are not used; put the text in quotes")
        count, size, deepest = self._count, self._size, self._deepest
        self._deepest = 0
        self._grow(event, 1, len(getattr(event, "value", "")), len(place))
        if isinstance(event, yaml.ScalarEvent):
            self._check_spaces(event)
            value = event.value if event.style else Plain(event.value) or None
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            while not isinstance(item := next(events), yaml.SequenceEndEvent):
                value.append(self._node(item, events, (*place, len(value))))
        else:
            value = self._mapping(events, place)
        if event.anchor:
            growth = (self._count - count, self._size - size, self._deepest - len(place))
            self._anchors[event.anchor] = (value, *growth)
        self._deepest = max(deepest, self._deepest)
        return value

    def _mapping(self, events: Iterator[Any], place: Place) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(key := next(events), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise self._fatal(
                    key.start_mark, "expected a key; text that starts with {{ needs quotes"
                )
            self._check_spaces(key)
            inner = (*place, key.value)
            if key.value in own:
                first = self._keys[inner][0]
                message = f'duplicate key "{key.value}" (first on line {first})'
                self._faults.add((_position(key.start_mark), message))
            self._keys[inner] = _position(key.start_mark)
            value = self._node(next(events), events, inner)
            if key.value != "<<" or key.style:
                own.setdefault(key.value, value)
                continue
            for source in value if isinstance(value, list) else [value]:
                if isinstance(source, dict):
                    merged = source | merged
                else:
                    self.fault(inner, "expected a mapping to merge")
        return merged | own

    def _check_spaces(self, scalar: Any) -> None:
        if not scalar.style and _MISREAD.search(scalar.value):
            raise self._fatal(scalar.start_mark, f"{_NO_BREAK}; to keep it, put the text in quotes")

    def _grow(self, event: Any, count: int, size: int, depth: int) -> None:
        self._count += count
        self._size += size
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise self._fatal(event.start_mark, _TOO_DEEP)
        if self._count > MAX_VALUES or self._size > MAX_BYTES:
            raise self._fatal(
                event.start_mark, f"over 1 MiB or {MAX_VALUES:,} values once aliases are expanded"
            )


def _syntax_error(error: yaml.MarkedYAMLError, content: bytes) -> tuple[tuple[int, int], str]:
    problem = " ".join(filter(None, (error.problem, error.context)))
    position = _position(error.problem_mark)
    if "nesting depth" in problem:  # The parser reads ahead, so it can meet its own limit first.
        return position, _TOO_DEEP
    message = f"not valid YAML: {problem}"
    lines = content.decode("utf-8-sig", "replace").splitlines()[: position[0]]
    # The parser may stumble well after the line at fault, but not before what it was reading.
    first = min(_position(error.context_mark or error.problem_mark)[0], position[0] - 1)
    for number in range(len(lines), max(first, 1) - 1, -1):
        for pattern, cause in _WRONG_SPACES:
            if found := re.search(pattern, lines[number - 1]):
                return (number, found.end()), f"{message}; {cause}"
    hints = [hint for pattern, hint in _LIKELY_CAUSES if re.search(pattern, "\n".join(lines[-2:]))]
    return position, "; ".join([message, *hints[:1]])


def _position(mark: Any) -> tuple[int, int]:
    return (mark.line + 1, mark.column + 1) if mark else (1, 1)
