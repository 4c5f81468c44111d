"""How other software starts and extends a CLI."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clivet.clis.base import Settings
lazy from clivet.model import Request, Tool


@dataclass(frozen=True)
class Offered:
    """An MCP tool as a model is given it."""

    name: str
    bare: str
    """The name without the server's."""
    description: str
    schema: Mapping[str, Any] | None
    type: str = ""
    """The TypeScript that stands in place of a schema."""


def offered_functions(prefix: str, request: Request) -> Iterator[Offered]:
    """Those tools of a Chat Completions request whose names start so."""
    for tool in (each["function"] for each in request.body.get("tools", ())):
        if (name := tool["name"]).startswith(prefix):
            bare = name.removeprefix(prefix)
            yield Offered(name, bare, tool.get("description") or "", tool.get("parameters"))


class Integration(ABC):
    variables: tuple[str, ...]
    """Prefixes of the environment variables that the CLI reads. A user's own are left out."""
    bundled: str
    """Matches the path, with forward slashes, of a copy that an SDK or a project brings along."""
    hooks_file: str | None = None
    """Where a user's hooks go, below the home. None if the CLI runs no commands as hooks."""
    manifests: tuple[str, ...] = ()
    """Where a plugin's folder may hold its manifest. Empty if the CLI has no such plugins."""

    @abstractmethod
    def one_turn(self, prompt: str) -> list[str]:
        """The arguments for one turn in print mode that asks for no approval."""

    @abstractmethod
    def http_server(self, name: str, url: str, headers: Mapping[str, str]) -> Settings:
        """An MCP server that speaks streamable HTTP."""

    def waiting_for(self, server: str, seconds: int) -> tuple[Mapping[str, str], Settings]:
        """The variables and settings that hold the first turn back until the server is up."""
        return {}, {}

    def tool_searches(self, server: str, names: Sequence[str], request: Request) -> list[Tool]:
        """The calls by which a model gets this server's tools, if the request holds them back."""
        return []

    @abstractmethod
    def offered(self, server: str, request: Request) -> Iterator[Offered]:
        """The server's tools that the request defines, or that those calls have found."""

    def marketplace(self, market: str, plugin: str) -> dict[str, Mapping[str, Any]]:
        """The files that offer the folder `plugin`, which lies beside them, for installing."""
        return {}

    def plugin_commands(self, market: Path, plugin: str) -> list[list[str]]:
        """The arguments of each command with which a user installs it from that marketplace."""
        return []
