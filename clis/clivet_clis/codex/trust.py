"""Whether the user has agreed to run a project's settings. Codex itself leaves them out if not."""

from collections.abc import Mapping
from pathlib import Path

from clivet_runtime import sessions
from clivet_runtime.agents import checkout

PROJECT_FILES = (".codex/config.toml", ".codex/hooks.json", ".codex/rules")


def is_trusted(cwd: Path, env: Mapping[str, str]) -> bool:
    settings = checkout.read_toml(sessions.home("codex", env).path / "config.toml")
    level: object = checkout.nearest(cwd, settings.get("projects"), "trust_level")
    return level == "trusted"
