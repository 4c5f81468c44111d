"""How other software starts and extends Codex."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from clivet.clis.base import Settings
from clivet.clis.integrating import Integration, Offered
lazy from clivet.model import Request, Tool

_UNCUT = '// @exec: {"max_output_tokens": 1000000}'
_PRINTED = re.compile(r'^\[\{"name":.*\}\]$', re.MULTILINE)
_DECLARATION = "exec tool declaration:"


class CodexIntegration(Integration):
    variables = ("CODEX_", "OPENAI_")
    bundled = (
        r"/codex_cli_bin/bin/codex(\.exe)?$"
        r"|/@openai/codex[^/]*/vendor/[^/]+/(bin|codex)/codex(\.exe)?$"
    )
    hooks_file = ".codex/hooks.json"
    manifests = (".codex-plugin/plugin.json", ".claude-plugin/plugin.json")

    def one_turn(self, prompt: str) -> list[str]:
        unasked = "--dangerously-bypass-approvals-and-sandbox"
        return ["exec", "--skip-git-repo-check", unasked, "--", prompt]

    def http_server(self, name: str, url: str, headers: Mapping[str, str]) -> Settings:
        server = {"url": url, "http_headers": dict(headers)}
        return {".codex/config.toml": {"mcp_servers": {name: server}}}

    def waiting_for(self, server: str, seconds: int) -> tuple[Mapping[str, str], Settings]:
        wait = {"required": True, "startup_timeout_sec": seconds}
        return {}, {".codex/config.toml": {"mcp_servers": {server: wait}}}

    def tool_searches(self, server: str, names: Sequence[str], request: Request) -> list[Tool]:
        if "exec" in request.tools:  # One script for each, since a long result is cut.
            ours = f"ALL_TOOLS.filter(tool => tool.name.startsWith({json.dumps(_prefix(server))}))"
            steps = range(len(names))
            picks = (f"{ours}.filter((_, index) => index % {len(names)} == {n})" for n in steps)
            return [Tool("exec", f"{_UNCUT}\ntext(JSON.stringify({pick}));") for pick in picks]
        if "tool_search" in request.tools:
            return [Tool("tool_search", {"query": f"{server} {' '.join(names)}", "limit": 1000})]
        return []

    def offered(self, server: str, request: Request) -> Iterator[Offered]:
        prefix = _prefix(server)
        for name, tool in _defined(request):
            if name.startswith(prefix):
                bare = name.removeprefix(prefix)
                yield Offered(name, bare, tool.get("description", ""), tool.get("parameters", {}))
        for role, text in request.news:
            for printed in _PRINTED.findall(text) if role == "tool_result" else ():
                for tool in json.loads(printed):
                    name = tool["name"]
                    description, _, declaration = tool["description"].rpartition(_DECLARATION)
                    yield Offered(name, name.removeprefix(prefix), description, None, declaration)

    def marketplace(self, market: str, plugin: str) -> dict[str, Mapping[str, Any]]:
        offered = [{"name": plugin, "source": {"source": "local", "path": f"./{plugin}"}}]
        return {".agents/plugins/marketplace.json": {"name": market, "plugins": offered}}

    def plugin_commands(self, market: Path, plugin: str) -> list[list[str]]:
        return [
            ["plugin", "marketplace", "add", str(market)],
            ["plugin", "add", f"{plugin}@{market.name}"],
        ]


def _prefix(server: str) -> str:
    return f"mcp__{server.replace('-', '_')}__"


def _defined(request: Request) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """The tools in the request's list and in the results of searches, by their full names."""
    for holder in (request.body, *request.body["input"]):
        for entry in holder.get("tools") or ():
            if entry["type"] == "namespace":
                space = entry["name"].removesuffix("__")
                yield from ((f"{space}__{tool['name']}", tool) for tool in entry["tools"])
            elif "name" in entry:
                yield entry["name"], entry
