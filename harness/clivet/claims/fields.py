"""The kinds of value that the schema is built from."""

import re
from collections.abc import Iterable, Set, ValuesView
from difflib import get_close_matches
from pathlib import PurePosixPath, PureWindowsPath
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
)

from clivet import clis, patterns
from clivet.claims.document import typed
from clivet.clis import features

T = TypeVar("T")


class Part(BaseModel):
    """A mapping in a scenario. Its docstrings are the descriptions in the JSON Schema."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def likely(word: str, choices: Iterable[str]) -> str | None:
    return next(iter(get_close_matches(word.strip().lower(), choices, n=1)), None)


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about `word`: the likely spelling, or else all that is allowed."""
    allowed = sorted(set(choices))
    if close := likely(word, allowed):
        return f'; did you mean "{close}"?'
    return f"; expected one of {', '.join(allowed)}" if allowed else ""


def _listed(value: Any) -> Any:
    many = (list, tuple, range, Set, ValuesView)  # A probe's marker can hold any of them.
    return list(value) if isinstance(value, many) else [value]


def _one_or_many(schema: Any, handler: Any) -> Any:
    many = handler(schema)
    return {"anyOf": [many["items"], many]}


def _folded(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _name(text: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", text, re.ASCII):
        raise ValueError(f'"{text}" is not a name; use letters, digits, "-", "_" and "."')
    return text


def _cli(text: str) -> str:
    if text not in clis.names():
        raise ValueError(f'unknown CLI "{text}"{suggest(text, clis.names())}')
    return text


def _switch(text: str) -> str:
    if text not in (known := features.switch_names()):
        raise ValueError(f'the lab switches off nothing named "{text}"{suggest(text, known)}')
    return text


def _pattern(text: str) -> str:
    if "\b" in text:
        raise ValueError(r"in double quotes, \b is a backspace; put the pattern in single quotes")
    patterns.check(text)
    return text


def _inside(text: str) -> str:
    path = PurePosixPath(text.replace("\\", "/"))
    if not text or path.is_absolute() or PureWindowsPath(text).drive or ".." in path.parts:
        raise ValueError(f'"{text}" is outside the lab; use a relative path without ".."')
    return "~/." if path.parts == ("~",) else str(path)


def _seconds(value: Any) -> Any:
    found = re.fullmatch(r"([\d.]+) ?([smh])", value.lower()) if isinstance(value, str) else None
    return float(found[1]) * 60 ** "smh".index(found[2]) if found else value


Word = Annotated[T, BeforeValidator(_folded)]
"""One of a fixed set of words, in any letter case."""

Many = Annotated[
    list[T], BeforeValidator(_listed), GetPydanticSchema(get_pydantic_json_schema=_one_or_many)
]
"""A list, or its only item."""

Text = Annotated[str, Field(min_length=1)]
Name = Annotated[str, AfterValidator(_name)]
Cli = Annotated[Word[str], AfterValidator(_cli), Field(json_schema_extra={"enum": [*clis.names()]})]
Feature = Annotated[Word[str], AfterValidator(_switch)]
Pattern = Annotated[Text, AfterValidator(_pattern)]
LabPath = Annotated[str, AfterValidator(_inside)]
Seconds = Annotated[float, Field(gt=0, le=86_400), BeforeValidator(_seconds)]
Count = Annotated[int, Field(ge=0)]
Data = Annotated[Any, AfterValidator(typed)]
Tier = Word[Literal["read", "work", "full"]]


def exactly_one(part: BaseModel, keys: Iterable[str], what: str) -> None:
    choices = list(keys)
    given = [key for key in choices if getattr(part, key) is not None]
    if len(given) > 1:
        raise ValueError(f"{what} takes one of {' and '.join(given)}, not several")
    if not given:
        raise ValueError(f"{what} needs one of {', '.join(choices)}")
