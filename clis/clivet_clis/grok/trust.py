"""Whether the user has agreed to run a project's settings. Grok itself leaves them out if not."""

from collections.abc import Mapping
from pathlib import Path

from clivet_runtime import sessions
from clivet_runtime.agents import checkout

PROJECT_FILES = (
    *(".grok", ".mcp.json", ".claude/settings.json", ".claude/settings.local.json"),
    *(".cursor/hooks.json", ".cursor/mcp.json", ".envrc", "AGENTS.md"),
)


def is_trusted(cwd: Path, env: Mapping[str, str]) -> bool:
    home = sessions.home("grok", env).path
    match env.get("GROK_FOLDER_TRUST", "").lower(), checkout.read_toml(home / "config.toml"):
        case ("0" | "false", _) | ("", {"folder_trust": {"enabled": False}}):
            return True
    folders = checkout.read_toml(home / "trusted_folders.toml").get("folders")
    return checkout.nearest(cwd, folders, "trusted") is True
