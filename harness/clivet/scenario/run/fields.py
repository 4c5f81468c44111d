"""Whether a JSON document has the fields that a check lists. It does no I/O."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from clivet.scenario.language.checks import FieldCheck, Fields
from clivet.scenario.run.texts import Texts

_BLANKS = re.compile(r"[\s\ufeff]*")


def has_fields(wanted: Any, actual: Any) -> bool:
    """Whether `actual` has all that `wanted` lists. In a list, any item will do."""
    if isinstance(wanted, list):
        return isinstance(actual, list) and all(has_fields(item, actual) for item in wanted)
    if isinstance(actual, list):
        return any(has_fields(wanted, item) for item in actual)
    if not isinstance(wanted, dict):
        return bool(wanted == actual) and isinstance(wanted, bool) == isinstance(actual, bool)
    return isinstance(actual, Mapping) and all(
        any(has_fields(item, value) for value in values_at(path, actual))
        for path, item in wanted.items()
    )


def values_at(path: str, value: Any) -> Iterator[Any]:
    """What a dotted path leads to. In a list, a number picks an item, and a key looks in each."""
    first, dot, rest = path.partition(".")
    if isinstance(value, list):
        if not re.fullmatch(r"-?\d{1,9}", first):
            yield from (found for item in value for found in values_at(path, item))
        elif -len(value) <= int(first) < len(value):
            yield from values_at(rest, value[int(first)]) if dot else [value[int(first)]]
    elif isinstance(value, Mapping):
        for key, item in value.items():  # A key can hold dots itself.
            if path == key:
                yield item
            elif path.startswith(f"{key}."):
                yield from values_at(path[len(key) + 1 :], item)


def shows(fields: Fields, document: Any) -> bool:
    """Whether the document has all that the fields ask to find."""
    return all(
        not wanted.asks or any(_shows(wanted, value) for value in values_at(path, document))
        if isinstance(wanted, FieldCheck)
        else has_fields({path: wanted}, document)
        for path, wanted in fields.items()
    )


def offence(fields: Fields, document: Any) -> str | None:
    """What the document has that the fields rule out."""
    for path, check in fields.items():
        for value in values_at(path, document) if isinstance(check, FieldCheck) else ():
            if check.exists is False:
                return f"has {path}"
            if check.lacks and Texts.of_json(value).has_any(check.lacks):
                return f"has the text in {path}"
            if check.size and check.size.exceeded(size := size_of(value)):
                return f"has {size} bytes in {path}"
    return None


def unseen(fields: Fields, documents: list[Any]) -> str | None:
    """A path whose content is ruled on, though no document has it. It may be misspelt."""
    for path, check in fields.items():
        judged = isinstance(check, FieldCheck) and (check.lacks or check.size)
        if judged and not any(True for each in documents for _ in values_at(path, each)):
            return path
    return None


def documents(text: str) -> list[Any]:
    """One JSON value, or several in a row as a hook appends them. Raises ValueError."""
    decoder, found, end = json.JSONDecoder(), [], 0
    while (blanks := _BLANKS.match(text, end)) and blanks.end() < len(text):
        document, end = decoder.raw_decode(text, blanks.end())
        found.append(document)
    return found


def _shows(check: FieldCheck, value: Any) -> bool:
    return Texts.of_json(value).shows(check) and (not check.size or check.size.met(size_of(value)))


def size_of(value: Any) -> int:
    if isinstance(value, str):
        return len(value.encode(errors="surrogatepass"))
    return len(msgspec.json.encode(value))
