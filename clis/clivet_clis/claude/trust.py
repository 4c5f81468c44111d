"""Whether the user has agreed to run a project's settings.

Print mode skips the trust question, so it would start the hooks and MCP servers of any checkout.
"""

import json
from collections.abc import Mapping
from pathlib import Path

from clivet_runtime.agents import checkout
from clivet_runtime.paths import user_home

# An agent, a skill or a command can bring hooks, servers and shell lines of its own.
PROJECT_FILES = (
    *(".claude/settings.json", ".claude/settings.local.json", ".mcp.json"),
    *(".claude/agents", ".claude/commands", ".claude/skills", ".claude/workflows"),
)


def is_trusted(cwd: Path, env: Mapping[str, str]) -> bool:
    state = Path(env.get("CLAUDE_CONFIG_DIR") or user_home(env), ".claude.json")
    try:
        projects = json.loads(state.read_bytes())["projects"]
        trusted = {Path(path) for path, it in projects.items() if it.get("hasTrustDialogAccepted")}
    except OSError, ValueError, LookupError, TypeError, AttributeError:
        return False
    return not trusted.isdisjoint(checkout.scope(cwd))
