"""Pi has no permissions of its own, so the tiers are a gate on its calls and read-only mounts."""

from collections.abc import Mapping
from pathlib import Path

from clivet_runtime import sessions
from clivet_runtime.agents import shell
from clivet_runtime.agents.turns import READ_ONLY
from clivet_runtime.clis.driver import Tier
from clivet_runtime.clis.transport import Message
from clivet_runtime.sessions.files import read_json

LIMITS: Mapping[Tier, str] = {
    "read": "It can read files and run simple read-only commands, but has no MCP tools.",
    "work": "The system keeps it from writing to other projects, and it cannot spawn tasks.",
    "full": "Nothing limits it, since Pi asks for no approval.",
}

GATE = "dispatch-gate"
PROJECT_FILES = (
    *(f".pi/{name}" for name in ("settings.json", "mcp.json", "SYSTEM.md", "APPEND_SYSTEM.md")),
    *(".pi/extensions", ".pi/skills", ".pi/prompts", ".agents/skills"),
)
_READERS = ("read", "grep", "find", "ls")


def arguments(tier: Tier) -> list[str]:
    if tier != "read":
        return []
    gate = str(Path(__file__).with_name("gate.js"))
    return ["--no-mcp", "--tools", ",".join([*_READERS, "bash"]), "--extension", gate]


def refusal(call: Message) -> str | None:
    """Why the read tier refuses the call, if it does."""
    if call["tool"] != "bash":
        return None if call["tool"] in _READERS else READ_ONLY
    return None if shell.only_reads(str(call.get("command"))) else shell.NOT_A_READ


def is_trusted(cwd: Path, env: Mapping[str, str]) -> bool:
    home = sessions.home("pi", env).path
    saved = read_json(home / "trust.json", dict[str, bool | None]) or {}
    for folder in (cwd.resolve(), *cwd.resolve().parents):
        if (decision := saved.get(str(folder))) is not None:
            return decision
    settings = read_json(home / "settings.json", dict[str, object]) or {}
    return settings.get("defaultProjectTrust") == "always"
