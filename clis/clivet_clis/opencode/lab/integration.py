"""How other software starts and extends OpenCode."""

from collections.abc import Iterator, Mapping

from clivet.clis.base import Settings
from clivet.clis.integrating import Integration, Offered, offered_functions
from clivet_clis.opencode.lab.setup import CONFIG
lazy from clivet.model import Request


class OpenCodeIntegration(Integration):
    variables = ("OPENCODE_",)
    bundled = r"/opencode-(ai|linux|darwin|windows)[^/]*/bin/opencode(\.exe)?$"

    def one_turn(self, prompt: str) -> list[str]:
        return ["run", "--auto", "--", prompt]

    def http_server(self, name: str, url: str, headers: Mapping[str, str]) -> Settings:
        server = {"type": "remote", "url": url, "headers": dict(headers), "oauth": False}
        return {CONFIG: {"mcp": {name: server}}}

    def offered(self, server: str, request: Request) -> Iterator[Offered]:
        return offered_functions(f"{server}_", request)
