"""Holding an answer to a JSON Schema."""

import json
import math
import re
import subprocess
import sys
from typing import Any

from clivet_runtime.errors import UsageError
from clivet_runtime.text import one_line

MAX_DEPTH = 100
CHECK_SECS = 15
_FENCED = r"(?is)\s*+```(?:json)?[ \t]*\r?\n(.*)```\s*"


def read_schema(text: str) -> dict[str, Any]:
    try:
        schema = _parse(text)
    except ValueError as error:
        raise UsageError(f"the schema is not JSON that can be used: {error}") from None
    if not isinstance(schema, dict):
        raise UsageError("the schema must be a JSON object")
    if problem := _problem(schema):
        raise UsageError(f"the schema cannot be used: {problem}")
    return schema


def checked(schema: dict[str, Any], answer: str) -> tuple[str, str | None]:
    """The answer's JSON and None, or else the answer as it was and what is wrong with it."""
    text = fenced[1] if (fenced := re.fullmatch(_FENCED, answer)) else answer
    try:
        value = _parse(text)
    except ValueError as error:
        return answer, f"the answer is not JSON that can be used: {error}"
    if problem := _problem(schema, value):
        return answer, f"the answer does not fit the schema: {problem}"
    return text.strip(), None


def _problem(*schema_and_value: object) -> str | None:
    argv = [sys.executable, "-Pm", "clivet_runtime.daemon.validator"]
    given = json.dumps(schema_and_value).encode()
    try:
        done = subprocess.run(argv, input=given, capture_output=True, timeout=CHECK_SECS)
    except subprocess.TimeoutExpired:
        return f"the check took over {CHECK_SECS} s"
    if done.returncode:
        said = done.stderr.decode("utf-8", "replace")[-200:]
        return one_line(f"the check ended with code {done.returncode} {said}", 300)
    return one_line(json.loads(done.stdout), 600) if done.stdout else None


def _parse(text: str) -> Any:
    too_deep = ValueError(f"it nests deeper than {MAX_DEPTH} levels")
    try:
        value = json.loads(
            text, parse_constant=_finite, parse_float=_finite, object_pairs_hook=_unique
        )
    except RecursionError:
        raise too_deep from None
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        holders = [each for each in level if isinstance(each, dict | list)]
        if not holders:
            return value
        level = [it for each in holders for it in (each.values() if type(each) is dict else each)]
    raise too_deep


def _finite(word: str) -> float:
    if not math.isfinite(number := float(word)):
        raise ValueError(f"{word[:40]} is not a finite number")
    return number


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Parsers differ on which of two equal keys counts, and only one would have been checked."""
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("an object has the same key twice")
    return members
