"""All the text in a request, an event or a file, in each way that it can be read."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from clivet import patterns
from clivet.scenario.language.checks import TextCheck

_ESCAPES = re.compile(r'(?:\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4}))+')
_MAX_NESTING = 8


class Texts:
    """Pieces that are searched one by one, so that nothing is found across two of them."""

    def __init__(self, pieces: Iterable[str]) -> None:
        self._given = pieces

    @classmethod
    def of_json(cls, *values: Any) -> Texts:
        """Every key and string. JSON is often carried inside JSON, so also with escapes undone."""
        return cls(reading for text in _strings(values) for reading in _unescaped(text))

    @classmethod
    def of_files(cls, *texts: str) -> Texts:
        """As they are, and with plain line ends."""
        return cls(each for text in texts for each in (text, re.sub(r"\r\n?", "\n", text)))

    @cached_property
    def _pieces(self) -> list[str]:
        return list(dict.fromkeys(self._given))

    def __contains__(self, part: str) -> bool:
        return any(part in piece for piece in self._pieces)

    def shows(self, check: TextCheck) -> bool:
        """Whether it has all that the check asks to find."""
        return all(part in self for part in check.contains) and (
            check.matches is None
            or any(patterns.search(check.matches, piece) for piece in self._pieces)
        )

    def has_any(self, parts: Iterable[str]) -> bool:
        return any(part in self for part in parts)

    def fits(self, check: TextCheck) -> bool:
        return self.shows(check) and not self.has_any(check.lacks)


def nodes(value: Any) -> Iterator[Any]:
    """A JSON value and all that is inside it, keys included."""
    waiting = [value]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, Mapping):
            waiting += [*node, *node.values()]
        elif isinstance(node, list | tuple):
            waiting += node


def _strings(value: Any) -> Iterator[str]:
    for node in nodes(value):
        if isinstance(node, str):
            yield node
        elif isinstance(node, int | float) and not isinstance(node, bool):
            yield str(node)


def _unescaped(text: str) -> Iterator[str]:
    yield text
    for _ in range(_MAX_NESTING):
        plain = _ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), text)
        if plain == text:
            return
        yield (text := plain)
