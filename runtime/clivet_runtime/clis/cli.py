"""All that is known of one CLI. Its parts are properties, so that each loads when first used."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple
lazy from collections.abc import Callable, Mapping, Sequence
lazy from pathlib import Path

lazy from clivet_runtime.clis.driver import Driver
lazy from clivet_runtime.clis.host import Host, Mailbox, Notifier, Plugin
lazy from clivet_runtime.clis.logs import Logs, Plans
lazy from clivet_runtime.paths import user_home


class HomeFolder(NamedTuple):
    variable: str
    default: str
    """Relative to the user's home."""
    below: str = ""
    """Its name in the folder that the variable gives, if that one is shared with other programs."""

    def places(self, env: Mapping[str, str]) -> list[Path]:
        """Where the variable puts it, if it is set, and where it is by default."""
        given = env.get(self.variable, "")
        return [
            *[Path(given, self.below)] * bool(given.strip()),
            Path(user_home(env), self.default),
        ]

    def pointing_at(self, home: Path) -> dict[str, str]:
        return {self.variable: str(home.parent if self.below else home)}


class Identity(NamedTuple):
    """How the CLI marks the commands that it runs."""

    session_variable: str
    other_variables: tuple[str, ...] = ()
    """What else ties a process to that session, and so is kept from a new agent."""


class SandboxFiles(NamedTuple):
    """The CLI's own files. Names are relative to its home folder, unless said otherwise."""

    settings: str
    sign_ins: tuple[str, ...]
    """JSON files with the tokens for the vendor and for MCP servers."""
    refresh_token: str | tuple[str, ...]
    """The keys, at any depth of those files, whose values renew a sign-in."""
    fresh: tuple[str, ...]
    """Patterns for what a task starts without: other sessions, and databases that are in use."""
    beside: tuple[str, ...] = ()
    """What else the CLI writes for itself, relative to the user's home."""


class Cli(ABC):
    name: str
    """What users type, and the name of its executable."""
    title: str
    home: HomeFolder
    optional: bool = False
    """Whether the guide and `skill install all` pass it over until it has a home."""
    has_logs: bool = True
    """Whether `home` and `sessions` are known."""
    identity: Identity | None = None
    """Without it, an agent in this CLI calls `dispatch` with `--caller`."""
    sandbox: SandboxFiles | None = None
    """Without it, `--sandbox` is refused."""

    @property
    @abstractmethod
    def sessions(self) -> Logs: ...

    @property
    def plans(self) -> Plans | None:
        """For a CLI that starts turns by itself."""
        return None

    @property
    def driver(self) -> type[Driver] | None:
        """Without it, `dispatch spawn` is refused."""
        return None

    @property
    def host(self) -> Host | None:
        """Without it, an agent in this CLI is told to use `wait` and `inbox`."""
        return None

    def bundle_folders(self, env: Mapping[str, str]) -> Sequence[Path]:
        """Where another program, such as a desktop app, may keep a copy of the CLI."""
        return ()

    def notifier(
        self, session: str, mailbox: Mailbox, executable: Callable[[str, Mapping[str, str]], str]
    ) -> Notifier | None:
        """For a host that no command can wake, so that the daemon must announce its news."""
        return None

    @property
    def plugin(self) -> Plugin | None:
        """What dispatch ships for the CLI's own plugin system."""
        return None

    @property
    def lab(self) -> Any:
        """A `clivet.clis.base.LabParts`. Without it, clivet cannot test the CLI."""
        return None
