"""The three tiers in OpenCode's terms: settings that are laid over the user's own."""

from collections.abc import Mapping
from typing import Any

from clivet_runtime.agents import shell
from clivet_runtime.agents.turns import READ_ONLY
from clivet_runtime.clis.driver import Tier
from clivet_runtime.clis.transport import Message

LIMITS: Mapping[Tier, str] = {
    "read": "It can read files and, on Linux, run simple read-only commands, but has no MCP tools.",
    "work": "It asks before it leaves its folder, as far as OpenCode can tell from a command.",
    "full": "It asks for approval only where the user's own rules say so.",
}

READER = "dispatch-read"
_READS = ("read", "grep", "glob", "list", "skill", "external_directory", "invalid")
_SUB_AGENTS = ("general", "explore")
# The protocol does not pass on a sub-agent's request for permission, which would wait for ever.
_NO_QUESTIONS = {
    "external_directory": "deny",
    "doom_loop": "deny",
    "read": {"*.env": "deny", "*.env.*": "deny", "*.env.example": "allow"},
}


def settings(tier: Tier, mounts: bool) -> dict[str, Any]:
    """`mounts` says whether the system keeps a `read` task from writing."""
    # Otherwise a denial ends the turn, and the model never hears of it.
    common = {"experimental": {"continue_loop_on_deny": True}}
    if tier != "read":
        return common | {"agent": {name: {"permission": _NO_QUESTIONS} for name in _SUB_AGENTS}}
    # The last rule that fits wins, and an agent's own come after the user's. OpenCode does not ask
    # about a line that is only a redirection, so the shell needs the mounts too.
    rules = {"*": "deny", **dict.fromkeys(_READS, "allow"), "bash": "ask" if mounts else "deny"}
    reader = {"mode": "primary", "description": "Reads, and changes nothing.", "permission": rules}
    return common | {"agent": {READER: reader}, "snapshot": False, "lsp": False}


def ruling(tier: Tier, call: Message) -> bool | str | None:
    arguments = call.get("rawInput") or {}
    if tier == "read":
        if call.get("kind") != "execute":
            return READ_ONLY
        return shell.only_reads(str(arguments.get("command"))) or shell.NOT_A_READ
    # OpenCode's own questions, about another folder or a repeated call, and not the user's rules.
    own = {"parentDir", "directories"} & arguments.keys() or arguments.keys() == {"tool", "input"}
    return (tier == "full" and bool(own)) or None
