"""Codex names the namespaces of its deferred tools, which are its own as well as MCP servers'."""

import re
from collections.abc import Iterator
from typing import Any

from clivet.clis.features import ToolSearch
from clivet_clis.codex.lab import code_mode
lazy from clivet.model import Request, Tool

_NAMESPACES = re.compile(r"Deferred tool namespaces:\n((?:- .*\n)+)")
_ITEM = re.compile(r"^- ([^:\n]+)", re.MULTILINE)


class CodexToolSearch(ToolSearch):
    def groups(self, request: Request) -> set[str]:
        if "tool_search" not in request.tools and code_mode.RUN not in request.tools:
            return set()
        # Older versions list their sources in the description of the search itself.
        lists = _NAMESPACES.findall(request.text) or [
            tool.get("description", "")
            for tool in request.body.get("tools") or ()
            if tool["type"] == "tool_search"
        ]
        return {*_ITEM.findall("\n".join(lists))} or {"its own"}

    def call(self, name: str) -> Tool:
        words = re.sub(r"[_.-]+", " ", name)
        return Tool("tool_search", {"query": f"{name} {words}", "limit": 500})

    def answered(self, name: str, request: Request) -> bool:
        asked = any(name in str(item["arguments"]) for item in _items(request, "tool_search_call"))
        return bool(
            code_mode.search_results(request.entries)
            or (asked and _items(request, "tool_search_output"))
        )

    def results(self, request: Request) -> Iterator[tuple[str, str]]:
        for item in _items(request, "tool_search_output"):
            for found in item["tools"]:
                group = found["name"]
                for tool in found.get("tools") or [found]:
                    yield group, group if tool is found else f"{group}.{tool['name']}"
        for name in code_mode.search_results(request.entries):
            yield name.rpartition(".")[0], name


def _items(request: Request, kind: str) -> list[dict[str, Any]]:
    return [item for item in request.body["input"] if item.get("type") == kind]
