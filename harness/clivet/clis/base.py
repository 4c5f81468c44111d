"""The three things that a CLI's folder supplies: a package, a seeder and a dialect."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from clivet.model.replies import Action, Say, Tool
from clivet.model.request import ANSWERED, Entry, Origin, Request
from clivet.model.wire import Wire

Settings = dict[str, dict[str, Any]]
"""JSON or TOML documents, by their path below the home."""

# Grok refuses a short summary, and Claude Code asks again for one that is not in tags.
_SUMMARY = "This is the scripted model's summary, and it repeats nothing of the conversation. " * 10


class Package(ABC):
    """How the makers publish the CLI on npm."""

    name: str
    pin: str

    def platform_spec(self, version: str, target: str) -> str:
        """The npm spec of the native build for a target such as `linux-x64`."""
        return f"{self.name}-{target}@{version}"

    @abstractmethod
    def prepare(self, unpacked: Path, suffix: str) -> Path:
        """Make the unpacked package runnable, and return its executable."""


@dataclass(frozen=True)
class Site:
    """Where a CLI is about to run."""

    home: Path
    workspace: Path
    model_url: str
    key: str
    """Good only for the lab's own model server."""


@dataclass(frozen=True)
class McpServer:
    command: str
    args: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)

    def table(self) -> dict[str, Any]:
        return {"command": self.command, "args": list(self.args), "env": dict(self.env)}


class Seeder(ABC):
    """Points the CLI at the lab's model server, and keeps it from reaching for anything else."""

    seed_files: tuple[str, ...] = ()
    """Patterns for files in the home that are slow to set up and say nothing of a session."""
    seed_arguments: tuple[str, ...] = ()
    """With these and no input, the CLI makes those files and exits."""

    @abstractmethod
    def environment(self, site: Site) -> dict[str, str]: ...

    @abstractmethod
    def settings(self, site: Site) -> Settings: ...

    @abstractmethod
    def mcp_settings(self, name: str, server: McpServer) -> Settings: ...

    def trust_workspace(self, site: Site) -> Settings:
        """What makes the CLI read the settings that the workspace now holds."""
        return {}

    def trust_hooks(self, executable: Path, site: Site, env: Mapping[str, str]) -> Settings:
        """The settings that let the hooks now in the home and the workspace run."""
        return {}


class Dialect(ABC):
    """How the CLI labels its model requests, and what it calls its tools."""

    wire: Wire
    models: tuple[str, str]
    """Two of the pinned version's model ids. The lab's sessions start on the first."""
    shell_tool: str
    search_tool: str
    """Where a request offers this tool, MCP tools can be behind it and out of the list."""
    key_variable: str
    vendor_url: str

    @abstractmethod
    def classify(self, headers: Mapping[str, str], body: Mapping[str, Any]) -> Origin | None:
        """Who is asking, and for what. Header names are in lower case."""

    @abstractmethod
    def since_abort(self, entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
        """Drop what belongs to a turn that was interrupted before the model replied."""

    @abstractmethod
    def tool(self, action: Action, request: Request) -> Tool:
        """The CLI's own tool call for an action."""

    @abstractmethod
    def verdict(self, allow: bool, reason: str, request: Request) -> Say:
        """The answer to a reviewer or classifier."""

    def side_reply(self, request: Request) -> Say:
        """The answer to a request that is no part of the conversation."""
        return Say('{"title": "Scripted session"}' if request.kind == "title" else "Done.")

    def summary(self, request: Request) -> Say:
        """The answer to a request to compact the conversation."""
        return Say(
            f"<summary>\n{_SUMMARY}{'' if self.owes_reply(request) else ANSWERED}\n</summary>"
        )

    def owes_reply(self, request: Request) -> bool:
        """Whether the CLI will put a prompt that has no reply yet before this summary."""
        return False

    def resource(self, path: str) -> Mapping[str, Any] | None:
        """The body for a path other than the wire format's own, if the CLI needs one."""
        return None
