"""What each agent's `host` module provides."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol, cast

from clivet_runtime import agents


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
        """The guide's collection steps. `caller` is given only if it runs in this CLI."""


def host(agent: str) -> Host:
    return cast(Host, agents.part(agent, "host"))


def session_of(caller: str) -> tuple[str, str]:
    """Split the innermost part of a caller's id, as in `task:t1/grok:abc`, at its colon."""
    if caller.startswith("task:") and "/" in caller:
        caller = caller.partition("/")[2]
    name, _, session = caller.partition(":")
    return name, session
