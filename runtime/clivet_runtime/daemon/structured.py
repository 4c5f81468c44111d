"""Holding an answer to a JSON Schema."""

import json
import re
from typing import Any

lazy import jsonschema_rs

from clivet_runtime.errors import UsageError
from clivet_runtime.text import one_line

_FENCED = r"(?is)\s*+```(?:json)?[ \t]*\r?\n(.*)```\s*"


def check_schema(schema: dict[str, Any]) -> None:
    try:
        _validator(schema)
    except ValueError as error:
        raise UsageError(f"the schema cannot be used: {_problem(error)}") from None


def checked(schema: dict[str, Any], answer: str) -> tuple[str, str | None]:
    """The answer's JSON and None, or else the answer as it was and what is wrong with it."""
    text = fenced[1] if (fenced := re.fullmatch(_FENCED, answer)) else answer
    try:
        value = json.loads(text, parse_constant=_not_json, object_pairs_hook=_unique)
    except (ValueError, RecursionError) as error:
        return answer, f"the answer is not JSON: {error}"
    try:
        _validator(schema).validate(value)
    except ValueError as error:
        return answer, f"the answer does not fit the schema: {_problem(error)}"
    return text.strip(), None


def _validator(schema: dict[str, Any]) -> jsonschema_rs.Validator:
    # Offline, so that a `$ref` reaches neither the network nor a file.
    return jsonschema_rs.validator_for(schema, offline=True, validate_formats=True)


def _problem(error: ValueError) -> str:
    if not isinstance(error, jsonschema_rs.ValidationError):
        return one_line(str(error), 400)
    # The message starts with the value, which can be long, and ends with the rule.
    message = error.message
    message = message if len(message) < 400 else f"{message[:100]} … {message[-290:]}"
    place = "".join(f"/{step}" for step in error.instance_path)
    return one_line(f"{message}{f' (at {place})' if place else ''}", 600)


def _not_json(word: str) -> None:
    raise ValueError(f"{word} is not a JSON number")


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Parsers differ on which of two equal keys counts, and only one would have been checked."""
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("an object has the same key twice")
    return members
