"""Claude Code names every deferred tool in a notice."""

import re
from collections.abc import Iterator

from clivet.clis.features import ToolSearch
lazy from clivet.model import Request, Tool

_NOTICE = re.compile(r"The following deferred tools are (now|no longer) [^\n]*:\n((?:\S+\n?)+)")


class ClaudeToolSearch(ToolSearch):
    def named(self, request: Request) -> Iterator[str]:
        tools: set[str] = set()
        for when, names in _NOTICE.findall(request.text) if "ToolSearch" in request.tools else ():
            tools = tools | {*names.split()} if when == "now" else tools - {*names.split()}
        return iter(tools)

    def call(self, name: str) -> Tool:
        return Tool("ToolSearch", {"query": f"select:{name}"})
