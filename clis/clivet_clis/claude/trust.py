"""Whether a project holds settings that the user has never agreed to run.

Print mode skips the trust question, so it starts the hooks and MCP servers of any checkout.
"""

import json
from collections.abc import Mapping
from pathlib import Path

from clivet_runtime.paths import user_home

_PROJECT_FILES = (".claude/settings.json", ".claude/settings.local.json", ".mcp.json")


def has_untrusted_settings(cwd: Path, env: Mapping[str, str]) -> bool:
    home = Path(user_home(env)).resolve()
    folders = [cwd.resolve(), *cwd.resolve().parents]
    projects = (folder for folder in folders if folder != home)
    if not any((folder / name).exists() for folder in projects for name in _PROJECT_FILES):
        return False
    trusted = _trusted(Path(env.get("CLAUDE_CONFIG_DIR") or home, ".claude.json"))
    for folder in folders:
        if folder in trusted:
            return False
        if (folder / ".git").exists():  # Trust in a folder says nothing of a clone inside it.
            break
    return True


def _trusted(state: Path) -> set[Path]:
    try:
        projects = json.loads(state.read_bytes())["projects"]
        return {Path(path) for path, it in projects.items() if it.get("hasTrustDialogAccepted")}
    except OSError, ValueError, LookupError, TypeError, AttributeError:
        return set()
