"""How other software starts and extends Pi."""

from collections.abc import Iterator, Mapping

from clivet.clis.base import Settings
from clivet.clis.integrating import Integration, Offered, offered_functions
from clivet_clis.pi.lab.setup import DIRECT, MCP
lazy from clivet.model import Request


class PiIntegration(Integration):
    variables = ("PI_CODING_AGENT", "PI_SESSION_", "PI_PACKAGE_DIR", "PI_OFFLINE")
    bundled = r"/pi-coding-agent/dist/(bundle/)?cli\.js$"

    def one_turn(self, prompt: str) -> list[str]:
        return ["--print", "--", prompt]

    def http_server(self, name: str, url: str, headers: Mapping[str, str]) -> Settings:
        return {MCP: {"mcpServers": {name: {"url": url, "headers": dict(headers), **DIRECT}}}}

    def offered(self, server: str, request: Request) -> Iterator[Offered]:
        return offered_functions(f"mcp__{server.replace('-', '_')}__", request)
