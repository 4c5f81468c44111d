"""Pi as a host. Nothing can wake it."""

from collections.abc import Mapping
from pathlib import Path


def skills(home: Path, env: Mapping[str, str]) -> Path:
    return Path(env.get("PI_CODING_AGENT_DIR") or home / ".pi" / "agent") / "skills"


def receipt(caller: str) -> str:
    return "Run `dispatch wait` for the result before you end your turn."


def steps(caller: str | None) -> str:
    return "Nothing wakes you, so run `dispatch wait` before you end your turn."
