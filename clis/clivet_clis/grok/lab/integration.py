"""How other software starts and extends Grok."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from clivet.clis.base import Settings
from clivet.clis.integrating import Integration, Offered
lazy from clivet.model import Request, Tool


class GrokIntegration(Integration):
    variables = ("GROK_", "XAI_")
    bundled = r"/@xai-official/grok[^/]*/bin/grok(\.exe)?$"
    hooks_file = ".grok/hooks/lab.json"
    manifests = (".grok-plugin/plugin.json", ".claude-plugin/plugin.json", "plugin.json")

    def one_turn(self, prompt: str) -> list[str]:
        return ["--always-approve", f"--single={prompt}"]

    def http_server(self, name: str, url: str, headers: Mapping[str, str]) -> Settings:
        server = {"url": url, "headers": dict(headers)}
        return {".grok/config.toml": {"mcp_servers": {name: server}}}

    def waiting_for(self, server: str, seconds: int) -> tuple[Mapping[str, str], Settings]:
        return {}, {
            ".grok/config.toml": {"mcp_servers": {server: {"startup_timeout_sec": seconds}}}
        }

    def tool_searches(self, server: str, names: Sequence[str], request: Request) -> list[Tool]:
        """One for each, since a long result is cut."""
        return [Tool("search_tool", {"query": f"{server}__{name}", "limit": 3}) for name in names]

    def offered(self, server: str, request: Request) -> Iterator[Offered]:
        for role, text in request.news:
            if role == "tool_result" and text.startswith("{"):
                for group in json.JSONDecoder().raw_decode(text)[0].get("results", ()):
                    for tool in group["tools"] if group["server"] == server else ():
                        name, schema = tool["tool_name"], tool["input_schema"]
                        bare = name.removeprefix(f"{server}__")
                        yield Offered(name, bare, tool.get("description") or "", schema)

    def plugin_commands(self, market: Path, plugin: str) -> list[list[str]]:
        return [["plugin", "install", "--trust", str(market / plugin)]]
