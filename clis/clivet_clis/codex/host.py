"""Codex as a host: nothing it runs can wake it, so the daemon writes to its thread."""

from collections.abc import Mapping
from pathlib import Path


def skills(home: Path, env: Mapping[str, str]) -> Path:
    return home / ".agents" / "skills"


def receipt(caller: str) -> str:
    # A shell call returns after 30 s at most, and a command that ends later wakes nobody: see the
    # claim codex-background-no-wake.
    return (
        "Nothing can wake this session. Before you end your turn, repeat `dispatch wait --timeout "
        "25s` with yield_time_ms 30000 until it lists news. Then run `dispatch inbox`."
    )


def steps(caller: str | None) -> str:
    return """\
The receipt from `spawn` says which of these applies to your session:
- Results are pushed. Carry on or end your turn: each arrives as a message.
- A reminder is queued. Carry on or end your turn. When it comes, run `dispatch inbox`.
- Nothing can wake you. Before you end your turn, repeat `dispatch wait --timeout 25s` with
  yield_time_ms 30000 until it lists news. Then run `dispatch inbox`.

Your sandbox may keep `dispatch` from reaching its daemon. If it says so, run the same command
with escalated permissions."""
