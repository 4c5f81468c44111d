"""What each CLI's folder tells the sandbox about the CLI's own files, in `state.py`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from clivet_runtime.agents import part
from clivet_runtime.sessions.homes import home


@dataclass(frozen=True)
class State:
    """Names are relative to the CLI's home folder, unless said otherwise."""

    settings: str
    sign_ins: tuple[str, ...]
    """JSON files with the tokens for the vendor and for MCP servers."""
    refresh_token: str
    """The key, at any depth of those files, whose value renews a sign-in."""
    fresh: tuple[str, ...]
    """Patterns for what a task starts without: other sessions, and databases that are in use."""
    beside: tuple[str, ...] = ()
    """What else the CLI writes for itself, relative to the user's home."""


def state_of(cli: str) -> State:
    found: State = part(cli, "state").STATE
    return found


def folder_of(cli: str, env: Mapping[str, str]) -> Path:
    """The CLI's home folder, resolved."""
    return home(cli, env).path.resolve()
