"""How an agent that runs in a CLI learns of its tasks' results."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol


class Host(Protocol):
    def skills(self, home: Path, env: Mapping[str, str]) -> Path:
        """The folder in which this CLI looks for the user's skills."""

    def receipt(self, caller: str) -> str:
        """How a caller gets its results when no notifier serves it."""

    def steps(self, caller: str | None) -> str:
        """The guide's collection steps. `caller` is None if unknown or in another CLI."""


class Plugin(Protocol):
    """Reminds the agent of news after each tool call."""

    NAME: str
    MARKETPLACE: Path

    def hook_tool(self, env: Mapping[str, str]) -> Any:
        """The `hosts.mcp.Tool` that its hook calls."""

    def cleanup(self, env: Mapping[str, str]) -> list[str] | None:
        """Remove what the CLI leaves of it, and say what that was. None while it is installed."""


@dataclass(frozen=True)
class Batch:
    """What `inbox` would hand over now."""

    text: str
    # Names the events in the text. Any JSON value: it is stored, and may outlive the daemon.
    mark: Any


class Mailbox(Protocol):
    """One caller's news, as the daemon keeps it."""

    @property
    def lock(self) -> asyncio.Lock:
        """Held for a whole hand-over, so that a caller has one at a time."""

    def headlines(self) -> list[str]:
        """One line for each piece of unread news. Consumes nothing."""

    def prepare(self) -> Batch | None:
        """Render the next batch, if there is one. Consumes nothing."""

    def commit(self, mark: Any) -> None:
        """Record a batch as delivered by push. Doing so twice changes nothing."""

    def load(self) -> dict[str, Any] | None:
        """What `save` last stored, also from before a restart."""

    def save(self, state: Mapping[str, Any] | None) -> None:
        """Store the notifier's own state, durably. `None` removes it."""


class Notifier(Protocol):
    """Announces one caller's news to its session. Every call is made under the mailbox's lock.

    Each raises `DispatchError` when the session cannot be reached.
    """

    async def attach(self, env: Mapping[str, str]) -> str:
        """Find a way to the session from the caller's environment, and say what it is."""

    async def announce(self) -> bool:
        """Bring the session up to date with the mailbox. True if it needs another look soon."""

    async def confirm(self) -> None:
        """Look for an unconfirmed push, and record it as delivered if it has arrived."""

    async def give_way(self) -> bool:
        """The caller is about to collect by itself. False while a push is still on its way."""
