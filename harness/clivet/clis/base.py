"""What a CLI's folder supplies for clivet to test it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

lazy from clivet.model.dialect import Dialect

Ability = Literal["approvals", "background", "subagent", "subagent-model"]
Settings = dict[str, dict[str, Any]]
"""JSON or TOML documents, by their path below the home."""


class Package(ABC):
    """How the makers publish the CLI on npm."""

    name: str
    pin: str
    oldest_for_scenarios: str = "0"
    oldest_for_probes: str = "0"
    has_musl_build: bool = False
    """Whether musl systems need the target `linux-x64-musl`. A static build does not."""

    def platform_spec(self, version: str, target: str) -> str:
        """The npm spec of the native build for a target such as `linux-x64`."""
        return f"{self.name}-{target}@{version}"

    @abstractmethod
    def prepare(self, unpacked: Path, suffix: str) -> Path:
        """Make the unpacked package runnable, and return its executable."""


class NodePackage(Package):
    """A program for Node.js. A build is the package with its dependencies, and all their files."""

    program: str
    """Its name under `bin` in the package's manifest."""

    def platform_spec(self, version: str, target: str) -> str:
        return f"{self.name}@{version}"

    def prepare(self, unpacked: Path, suffix: str) -> Path:
        return unpacked / "node_modules" / ".bin" / f"{self.program}{suffix and '.cmd'}"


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


class Setup(ABC):
    """Points the CLI at the lab's model server, and keeps it from reaching for anything else."""

    first_start_files: tuple[str, ...] = ()
    """Patterns for files in the home that are slow to set up and say nothing of a session."""
    first_start_arguments: tuple[str, ...] = ()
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


@dataclass(frozen=True)
class LabParts:
    """A CLI's `lab`. A part that is a function is loaded only by a run that uses it."""

    package: Package
    setup: Callable[[], Setup]
    dialect: Callable[[], Dialect]
    raw: Callable[[], Any] | None = None
    """A subclass of `clivet.probe.Raw`. Without it, probes on `raw` are not run."""
    terminal: Callable[[], Any] | None = None
    """A `clivet.terminal.interface.Interface`. Without it, the terminal route is not run."""
    integration: Callable[[], Any] | None = None
    """A `clivet.clis.integrating.Integration`, which users' own tests and plugins need."""
    survey: Path | None = None
    """The folder of its survey's situations. Without it, `clivet diff` compares claims alone."""
    lacks: Mapping[Ability, str] = field(default_factory=dict)
    """What the CLI does not have, each with a sentence. A scenario that uses it does not apply."""
    slowness: float = 1
    """Multiplies a cell's time limit, for a CLI that takes seconds to start."""
    by_default: bool = False
    """Whether a run that names no CLI covers this one."""
