"""How other software starts and extends Claude Code."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from clivet.clis.base import Settings
from clivet.clis.integrating import Integration, Offered
lazy from clivet.model import Request


class ClaudeIntegration(Integration):
    variables = ("ANTHROPIC_", "CLAUDE")
    bundled = (
        r"/claude_agent_sdk/_bundled/claude(\.exe)?$"
        r"|/@anthropic-ai/claude-(agent-sdk|code)[^/]*/((bin/)?claude(\.exe)?|cli\.js)$"
    )
    hooks_file = ".claude/settings.json"
    manifests = (".claude-plugin/plugin.json",)

    def one_turn(self, prompt: str) -> list[str]:
        return ["--permission-mode", "bypassPermissions", "-p", "--", prompt]

    def http_server(self, name: str, url: str, headers: Mapping[str, str]) -> Settings:
        server = {"type": "http", "url": url, "headers": dict(headers)}
        return {".claude.json": {"mcpServers": {name: server}}}

    def waiting_for(self, server: str, seconds: int) -> tuple[Mapping[str, str], Settings]:
        limits = ("CLAUDE_CODE_MCP_STARTUP_WAIT_MS", "MCP_CONNECT_TIMEOUT_MS", "MCP_TIMEOUT")
        return dict.fromkeys(limits, f"{seconds}000") | {"MCP_CONNECTION_NONBLOCKING": "false"}, {}

    def offered(self, server: str, request: Request) -> Iterator[Offered]:
        for tool in request.body.get("tools", ()):
            if (bare := tool["name"].removeprefix(f"mcp__{server}__")) != tool["name"]:
                yield Offered(tool["name"], bare, tool.get("description", ""), tool["input_schema"])

    def marketplace(self, market: str, plugin: str) -> dict[str, Mapping[str, Any]]:
        offered = [{"name": plugin, "source": f"./{plugin}"}]
        listing = {"name": market, "owner": {"name": "lab"}, "plugins": offered}
        return {".claude-plugin/marketplace.json": listing}

    def plugin_commands(self, market: Path, plugin: str) -> list[list[str]]:
        return [
            ["plugin", "marketplace", "add", str(market)],
            ["plugin", "install", f"{plugin}@{market.name}"],
        ]
