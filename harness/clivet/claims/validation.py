"""Turns pydantic's errors into mistakes at a place in a file."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from clivet.claims.document import Document, Place
from clivet.claims.fields import likely, suggest
from clivet.errors import UsageError

M = TypeVar("M", bound=BaseModel)

_EXPECTED = {
    "string": "text",
    "dict": "a mapping",
    "model": "a mapping",
    "list": "a list",
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number of seconds",
}


@dataclass(frozen=True)
class Fault:
    place: Place
    message: str
    at_key: bool = False


class Faults(UsageError):
    def __init__(self, *faults: Fault) -> None:
        super().__init__("; ".join(fault.message for fault in faults))
        self.faults = faults


def validate[M: BaseModel](model: type[M], data: Any, place: Place = ()) -> M:
    """Build `model` from the data at `place`, or raise every fault in it."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problems = error.errors(include_url=False)
    faults = {problem["loc"]: _explain(model, problem, place) for problem in problems}
    # A misspelt key is one mistake, although it also leaves a required key missing.
    for location, fault in list(faults.items()):
        if meant := re.search(r'^unknown key .*did you mean "(.*)"', fault.message):
            missing = faults.get((*location[:-1], meant[1]))
            if missing and missing.message.startswith("missing"):
                del faults[(*location[:-1], meant[1])]
    raise Faults(*faults.values())


def respelt(document: Document, model: type[BaseModel], data: Any, place: Place = ()) -> Any:
    """Report misspelt keys and put them right, so that they hide no other mistake."""
    if isinstance(data, list):
        return [respelt(document, model, item, (*place, n)) for n, item in enumerate(data)]
    if not isinstance(data, dict):
        return data
    allowed, mended = keys_of(model), {}
    for written, value in data.items():
        key = written if written in allowed or "{" in written else likely(written, allowed)
        if key is None or key in data or key in mended:
            key = written
        else:
            document.misspelt[*place, key] = written
            document.fault((*place, key), unknown_key(written, allowed), key=True)
        # The names in `mcp` are the author's own.
        inner = next(_models_in(allowed.get(key)), None) if (*place, key) != ("mcp",) else None
        mended[key] = respelt(document, inner, value, (*place, key)) if inner else value
    return mended


def keys_of(model: type[BaseModel]) -> dict[str, Any]:
    """The keys of a mapping as they are written, with their annotations."""
    return {field.alias or name: field.annotation for name, field in model.model_fields.items()}


def unknown_key(key: str, allowed: Iterable[str]) -> str:
    return f'unknown key "{key}"{suggest(key, allowed)}'


def _explain(model: type[BaseModel], problem: ErrorDetails, base: Place) -> Fault:
    location, kind, given = problem["loc"], problem["type"], problem["input"]
    at_key = location[-1:] == ("[key]",)
    place = (*base, *(location[:-1] if at_key else location))
    key = next((part for part in reversed(place) if isinstance(part, str)), "the file")
    if kind == "extra_forbidden":
        allowed = keys_of(_model_at(model, location[:-1]))
        return Fault(place, unknown_key(key, allowed), at_key=True)
    if kind == "missing":
        return Fault(place, f'missing key "{key}"')
    if kind == "value_error":
        return Fault(place, str(problem["ctx"]["error"]), at_key)
    if kind == "literal_error":
        words = re.findall(r"'([^']*)'", problem["ctx"]["expected"])
        return Fault(place, f"{key} cannot be {_shown(given)}{suggest(str(given), words)}")
    if kind.endswith("too_short"):
        return Fault(place, f"{key} cannot be empty")
    if expected := _EXPECTED.get(kind.partition("_")[0]):
        return Fault(place, f"expected {expected} for {key}; got {_shown(given)}")
    return Fault(place, f"{key} {problem['msg'].removeprefix('Input ')}; got {_shown(given)}")


def _shown(value: Any) -> str:
    if value is None:
        return "nothing"
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    return f'"{str(value)[:60]}"'


def _model_at(model: type[BaseModel], location: Place) -> type[BaseModel]:
    for part in location:
        model = next(_models_in(keys_of(model).get(str(part))), model)
    return model


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
