"""Claude Code as a host: a background `wait` wakes it when the command exits."""

from collections.abc import Mapping
from pathlib import Path


def skills(home: Path, env: Mapping[str, str]) -> Path:
    return Path(env.get("CLAUDE_CONFIG_DIR") or home / ".claude") / "skills"


def receipt(caller: str) -> str:
    return (
        "Run `dispatch wait` with run_in_background (a team-mate: in the foreground). "
        "When it exits, run `dispatch inbox`."
    )


def steps(caller: str | None) -> str:
    # See the claims claude-subagent-wakes and claude-teammate-sleeps.
    return """\
1. Start `dispatch wait` with the Bash tool's run_in_background, then carry on or end your turn.
   You are woken when it exits. Do not poll or sleep.
2. Run `dispatch inbox`. If tasks still run, start `dispatch wait` again.

If you are a team-mate, nothing wakes you once you are idle: run `dispatch wait --timeout 9m` in
the foreground, with a tool timeout of 600000.
If you are a sub-agent or a team-mate, you may share your parent's inbox. Name your own tasks, as
in `dispatch wait TASK` and `dispatch inbox TASK`, so that you take nobody else's results."""
