"""OpenCode as a host. Nothing can wake it, and it does not tell a command its session."""

from collections.abc import Mapping
from pathlib import Path


def skills(home: Path, env: Mapping[str, str]) -> Path:
    return Path(env.get("XDG_CONFIG_HOME") or home / ".config") / "opencode" / "skills"


def receipt(caller: str) -> str:
    return "Run `dispatch wait` for the result before you end your turn."


def steps(caller: str | None) -> str:
    return """\
Nothing wakes you, so run `dispatch wait` before you end your turn. Give the shell tool a timeout
that is longer than the wait."""
