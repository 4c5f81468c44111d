"""Codex names the namespaces of its deferred tools, which are its own as well as MCP servers'."""

import re
from collections.abc import Iterator

from clivet.clis.features import ToolSearch
lazy from clivet.model import Request, Tool
lazy from clivet_clis.codex.lab import code_mode

_NAMESPACES = re.compile(r"Deferred tool namespaces:\n((?:- .*\n)+)")
_ITEM = re.compile(r"^- ([^:\n]+)", re.MULTILINE)


class CodexToolSearch(ToolSearch):
    def groups(self, request: Request) -> set[str]:
        if code_mode.RUN in request.tools:
            return {code_mode.RUN}
        searches = [
            tool for tool in request.body.get("tools") or () if tool["type"] == "tool_search"
        ]
        if "tool_search" not in request.tools:
            return set()
        # Older versions list their sources in the description of the search itself.
        lists = _NAMESPACES.findall(request.text) or [tool["description"] for tool in searches]
        return {*_ITEM.findall("\n".join(lists))} or {"its own"}

    def call(self, name: str) -> Tool:
        return Tool(
            "tool_search", {"query": f"{name} {re.sub(r'[_.-]+', ' ', name)}", "limit": 500}
        )

    def answered(self, request: Request) -> bool:
        if code_mode.search_results(request.entries):
            return True
        return any(item.get("type") == "tool_search_output" for item in request.body["input"])

    def results(self, request: Request) -> Iterator[tuple[str, str]]:
        yield from ((code_mode.RUN, name) for name in code_mode.search_results(request.entries))
        for item in request.body["input"]:
            for found in item["tools"] if item.get("type") == "tool_search_output" else ():
                group = found["name"]
                for tool in found.get("tools") or [found]:
                    yield group, group if tool is found else f"{group}.{tool['name']}"
