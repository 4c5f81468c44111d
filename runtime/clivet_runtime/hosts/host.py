"""What each agent's `host` module provides."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol, cast

from clivet_runtime import agents
from clivet_runtime.errors import DispatchError
from clivet_runtime.identity import identify


class Host(Protocol):
    TITLE: str
    # The agent's module whose `notifier(session, mailbox, executable)` announces news from inside
    # the daemon. None if the host runs a command that wakes it.
    NOTIFIER: str | None

    def skills(self, home: Path, env: Mapping[str, str]) -> Path:
        """The folder in which this CLI looks for the user's skills."""

    def receipt(self, caller: str) -> str:
        """How a caller gets its results when no notifier serves it."""

    def steps(self, caller: str | None) -> str:
        """The guide's collection steps. `caller` is None if unknown or in another CLI."""


def host(agent: str) -> Host:
    return cast(Host, agents.part(agent, "host"))


def refuse_in_task(command: str, env: Mapping[str, str], caller: str | None) -> None:
    if identify(env, caller).task:
        raise DispatchError(f"a task may not run `{command}`; ask whoever gave you the task")
