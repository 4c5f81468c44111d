"""Grok as a host: its monitor tool runs `watch`, and each line reaches the model."""

import shlex
from collections.abc import Mapping
from pathlib import Path


def skills(home: Path, env: Mapping[str, str]) -> Path:
    return Path(env.get("GROK_HOME") or home / ".grok") / "skills"


def _watch(caller: str | None) -> str:
    # A monitor's command is not told its session: see the claim grok-monitor-no-id.
    return f"dispatch watch --caller {shlex.quote(caller or 'grok:SESSION')}"


def receipt(caller: str) -> str:
    return (
        f"Unless it already runs, start `{_watch(caller)}` with your monitor tool "
        "(persistent: true). When it prints a line, run `dispatch inbox`."
    )


def steps(caller: str | None) -> str:
    lookup = "" if caller else "\n   SESSION is what `echo $GROK_SESSION_ID` prints in your shell."
    # A finished background command is only reported after the turn: see background-while-busy.
    return f"""\
1. Once per session, start this with the monitor tool and persistent: true, then carry on or end
   your turn: `{_watch(caller)}`{lookup}
2. Whenever the monitor prints a line, run `dispatch inbox`.
3. Stop the monitor when you expect nothing more.

A monitor line can get lost, so run `dispatch inbox` before you conclude that a task is not done."""
