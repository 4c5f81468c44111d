"""The three tiers in Grok's terms, as the `_meta` of `session/new` and `session/load`."""

from collections.abc import Mapping

from clivet_runtime.agents import shell
from clivet_runtime.agents.turns import NO_WAKE_UP, READ_ONLY
from clivet_runtime.clis.driver import Tier
from clivet_runtime.clis.transport import AgentError, Message

LIMITS: Mapping[Tier, str] = {
    "read": "It can read files and run simple read-only commands, but has no MCP tools.",
    "work": "Grok's auto mode may refuse an action or ask for approval.",
    "full": "It asks for approval only where the user's own rules say so.",
}

_USUAL_PROFILE = "grok-build-plan"
_SHELL = "run_terminal_command"
_SCHEDULER = "scheduler_create"
_READERS = ("read_file", "list_dir", "grep")
# A profile goes by internal names, and one wrong name voids it (grok-profile-fails-open).
_READ_PROFILE = {
    "name": "dispatch-read",
    "description": "Reads, and changes nothing.",
    "tools": [*_READERS, "run_terminal_cmd"],
    "disallowedTools": ["search_tool", "use_tool"],  # (grok-mcp-all-or-none)
}


def session_meta(tier: Tier, resuming: bool) -> Message:
    # Even a false value must be sent, or the user's always-approve setting wins.
    meta: Message = {"yoloMode": tier == "full", "autoMode": tier == "work"}
    if tier == "read":
        # Ask mode alone runs `touch`, and whatever the user allows (read-gate-beats-allow-rule).
        hooks = {"PreToolUse": [{"hookCallbackIds": ["gate"]}]}
        return meta | {"agentProfile": _READ_PROFILE, "x.ai/hooks": hooks}
    meta["x.ai/hooks"] = {"PreToolUse": [{"matcher": _SCHEDULER, "hookCallbackIds": ["gate"]}]}
    # A session keeps the profile of an earlier read turn unless it is given another.
    return meta | {"agentProfile": _USUAL_PROFILE} if resuming else meta


def check_read_only(greeting: Message, model: Message) -> None:
    """Refuse the read tier where either of its two guards would be missing."""
    hooks = greeting.get("agentCapabilities", {}).get("_meta", {}).get("x.ai/hooks", {})
    if "pre_tool_use" not in hooks.get("blockingEvents", ()):
        raise AgentError("this Grok cannot gate tool calls, so it has no read tier; update it")
    harness = model.get("_meta", {}).get("agentType") or _USUAL_PROFILE
    if not harness.startswith("grok-build"):  # (grok-harness-switch)
        raise AgentError(
            f"{model['modelId']} runs on the {harness} harness, which ignores the read tier's "
            "tool list; choose another model or tier"
        )


def refusal(tier: Tier, call: Message) -> str | None:
    """Why the tier refuses the call in a hook request, if it does."""
    tool, arguments = call.get("toolName"), call.get("toolInput")
    if tier != "read":
        return NO_WAKE_UP if tool == _SCHEDULER else None
    if tool != _SHELL:
        return None if tool in _READERS else READ_ONLY
    if not isinstance(arguments, dict) or call.get("toolInputTruncated"):
        return shell.NOT_A_READ
    return None if shell.only_reads(str(arguments.get("command"))) else shell.NOT_A_READ
