"""Grok names each MCP server in a notice, and counts its tools."""

import re
from collections.abc import Iterator

from clivet.clis.features import ToolSearch
lazy from clivet.model import Request, Tool

_SERVER = re.compile(r"^- (\S+) \(\d+ tools?\)", re.MULTILINE)
_FOUND = re.compile(r'"tool_name": "(([^"]+?)__[^"]+)"')


class GrokToolSearch(ToolSearch):
    def groups(self, request: Request) -> set[str]:
        notices = (text for role, text in request.entries if role != "tool_result")
        servers = {server for text in notices for server in _SERVER.findall(text)}
        return servers if "use_tool" in request.tools else set()

    def call(self, name: str) -> Tool:
        return Tool("search_tool", {"query": _query(name), "limit": 100})

    def answered(self, name: str, request: Request) -> bool:
        calls = (text for role, text in request.entries if role == "tool_call")
        asked = any(call.startswith("search_tool ") and _query(name) in call for call in calls)
        return asked and any(_answers(request))

    def results(self, request: Request) -> Iterator[tuple[str, str]]:
        for text in _answers(request):
            yield from ((server, name) for name, server in _FOUND.findall(text))


def _query(name: str) -> str:
    return name.removeprefix("mcp__")


def _answers(request: Request) -> Iterator[str]:
    results = (text for role, text in request.entries if role == "tool_result")
    return (text for text in results if '"total_hidden_tools"' in text)
