"""Whether one event, request or text fits a check. It does no I/O."""

import re
from collections.abc import Iterable
from typing import Any

from clivet.scenario.language.schema import LogCheck, RequestCheck, TextCheck
from clivet_runtime.sessions import Event
lazy from clivet.model import Request


def text_fits(check: TextCheck, text: str) -> bool:
    return (
        all(part in text for part in check.contains)
        and not any(part in text for part in check.lacks)
        and (check.matches is None or re.search(check.matches, text) is not None)
    )


def _same(check: object, actual: object, names: Iterable[str]) -> bool:
    return all(getattr(check, name) in (None, getattr(actual, name)) for name in names)


def event_fits(check: LogCheck, event: Event) -> bool:
    return (
        _same(check, event, ("kind", "status", "model", "effort", "turn"))
        and (check.tool is None or _offers([event.tool or ""], check.tool))
        and text_fits(check, event.text)
        and (not check.raw or has_fields(check.raw, event.raw))
    )


def request_fits(check: RequestCheck, request: Request) -> bool:
    return (
        _same(check, request, ("model", "effort"))
        and all(_offers(request.tools, tool) for tool in check.tools.has)
        and not any(_offers(request.tools, tool) for tool in check.tools.lacks)
        and (not check.looks_at_text or text_fits(check, request.text))
    )


def _offers(tools: Iterable[str], name: str) -> bool:
    """Each CLI puts its own prefix on an MCP tool, so the prefix may be left out.

    It may also write the name's dots and hyphens as underscores.
    """
    names = {name, name.replace(".", "_"), re.sub(r"[.-]", "_", name)}
    endings = tuple(mark + each for mark in ("__", ".") for each in names)
    return any(tool in names or tool.endswith(endings) for tool in tools)


def has_fields(wanted: Any, actual: Any) -> bool:
    """Whether `actual` has all that `wanted` lists. In a list, any item will do."""
    if isinstance(wanted, list):
        return isinstance(actual, list) and all(has_fields(item, actual) for item in wanted)
    if isinstance(actual, list):
        return any(has_fields(wanted, item) for item in actual)
    if not isinstance(wanted, dict):
        return bool(wanted == actual) and isinstance(wanted, bool) == isinstance(actual, bool)
    return isinstance(actual, dict) and all(_has_field(k, v, actual) for k, v in wanted.items())


def _has_field(key: str, wanted: Any, record: dict[str, Any]) -> bool:
    if key in record:
        return has_fields(wanted, record[key])
    first, dot, rest = key.partition(".")
    return bool(dot) and first in record and has_fields({rest: wanted}, record[first])
