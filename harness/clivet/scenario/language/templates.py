"""Fills in the Jinja templates in a scenario's strings."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

from jinja2 import StrictUndefined, TemplateError, TemplateSyntaxError, Undefined, UndefinedError

from clivet.claims.document import Place, Plain, Spelt
from clivet.claims.fields import suggest
from clivet.claims.validation import Fault, Faults
from clivet.scenario.language.bounds import BoundedEnvironment

Context = Mapping[str, Any]

_MISUSE = (
    *(ArithmeticError, AttributeError, LookupError, RuntimeError),
    *(SyntaxError, TypeError, ValueError),
)
_ONE_EXPRESSION = re.compile(r"\{\{(?![-+])((?:(?!\{\{|\}\}).)*)(?<![-+])\}\}", re.DOTALL)


class Withheld(StrictUndefined):
    """Stands for a name that exists, but may not be used here."""

    def __init__(self, why: str) -> None:
        super().__init__(hint=why)


class Lookup:
    """`tasks` and `outputs`: a name is looked up when a template uses it."""

    def __init__(self, find: Callable[[str], Any]) -> None:
        self._find = find

    def __getitem__(self, name: object) -> Any:
        return self._find(str(name))


def _as_text(value: Any) -> Any:
    return value if isinstance(value, str) else _json(value)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=_as_data)


def _as_data(value: Any) -> Any:
    if isinstance(value, Undefined):
        return str(value)  # This raises the error that explains it.
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError("it names a function or a task; write gate('NAME'), tasks.NAME.id or the like")


# Shell scripts are full of `${#name}`, so Jinja's comments get markers that nobody writes.
_JINJA = BoundedEnvironment(
    undefined=StrictUndefined,
    keep_trailing_newline=True,
    comment_start_string="\0{#",
    comment_end_string="#}\0",
    finalize=lambda value: str(value) if isinstance(value, Undefined) else _as_text(value),
)


def render(data: Any, context: Context, place: Place) -> Any:
    """Fill in every string in `data`, keys included, or raise every fault in them."""
    faults: list[Fault] = []

    def walk(value: Any, at: Place) -> Any:
        if isinstance(value, dict):
            return {
                str(walk(key, (*at, key))): walk(item, (*at, key)) for key, item in value.items()
            }
        if isinstance(value, list):
            return [walk(item, (*at, index)) for index, item in enumerate(value)]
        if not isinstance(value, str) or ("{{" not in value and "{%" not in value):
            return value
        try:
            return _compile(value)(context)
        except TemplateSyntaxError as error:
            faults.append(Fault(at, f"not a valid template: {error.message}"))
        except UndefinedError as error:
            faults.append(Fault(at, _undefined(str(error), context)))
        except (TemplateError, *_MISUSE) as error:
            faults.append(Fault(at, f"the template cannot be filled in: {error}"))
        return value

    rendered = walk(data, place)
    if faults:
        raise Faults(*faults)
    return rendered


@lru_cache(maxsize=8192)
def _compile(source: str) -> Callable[[Context], Any]:
    """A string that is one expression keeps its type, so a variable can be a list or a flag."""
    whole = _ONE_EXPRESSION.fullmatch(source)
    if not whole:
        return _JINJA.text(source)
    expression = _JINJA.value(whole[1])
    return lambda context: _untyped(expression(context))


def _untyped(value: Any) -> Any:
    """Put a value back in the form in which a document holds it."""
    if isinstance(value, dict):
        return {key: _untyped(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_untyped(item) for item in value]
    if isinstance(value, bool | int | float | Spelt):
        return Plain(_as_text(value))
    if isinstance(value, str):
        return "" + str(value)
    return None if value is None else _untyped(_as_data(value))


def _undefined(message: str, context: Context) -> str:
    if name := re.fullmatch(r"'(\w+)' is undefined", message):
        usable = [key for key, value in context.items() if not isinstance(value, Undefined)]
        return f'undefined name "{name[1]}"{suggest(name[1], usable)}'
    return re.sub(r"^'[\w.]+ object' has no attribute '(\w+)'", r'there is no field "\1"', message)
