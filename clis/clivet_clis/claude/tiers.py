"""The three tiers in Claude Code's terms."""

import re
from collections.abc import Mapping

from clivet_clis.claude.protocol import ANSWER_TOOL
from clivet_runtime.agents import shell
from clivet_runtime.agents.turns import NO_WAKE_UP, READ_ONLY
from clivet_runtime.clis.driver import Tier
from clivet_runtime.clis.transport import AgentError, Message

LIMITS: Mapping[Tier, str] = {
    "read": "It can read files, run simple read-only commands and call read-only MCP tools.",
    "work": "Claude Code's auto mode may refuse an action or ask for approval.",
    "full": "It asks for approval only where the user's own rules say so.",
}
MODES: Mapping[Tier, str] = {"read": "default", "work": "auto", "full": "bypassPermissions"}

# Allow rules in the user's settings skip the host, but not its hook (read-gate-beats-allow-rule).
GATE: Message = {"PreToolUse": [{"hookCallbackIds": ["gate"]}]}

_FILE_READERS = ("Read", "Glob", "Grep")
_LEFT_TO_CLAUDE = ("ToolSearch", "WebFetch", "WebSearch", ANSWER_TOOL)
_NOBODY = "Nobody is there to answer a dialog. A task has `dispatch ask`."
WITHHELD = {
    **dict.fromkeys(("AskUserQuestion", "EnterPlanMode", "ExitPlanMode"), _NOBODY),
    **dict.fromkeys(("CronCreate", "ScheduleWakeup"), NO_WAKE_UP),
}


def arguments(tier: Tier) -> list[str]:
    # Without the prompt tool no request reaches us, in any tier (claude-prompt-tool-stdio).
    common = ["--permission-mode", MODES[tier], "--permission-prompt-tool", "stdio"]
    if tier == "read":
        # A deny list would leave tools that write unasked (claude-worktree-unasked).
        return [*common, f"--tools={','.join(('Bash', *_FILE_READERS, *_LEFT_TO_CLAUDE))}"]
    return [*common, f"--disallowedTools={','.join(WITHHELD)}"]


def environment(tier: Tier, inherited: Mapping[str, str]) -> dict[str, str]:
    # `claude --bare` hands this one down to its commands (claude-bare-skips-hooks).
    dropped = "CLAUDE_CODE_SIMPLE" if tier == "read" else None
    return {name: value for name, value in inherited.items() if name != dropped}


def check_gate(hooks_listing: Message) -> None:
    """In bare mode Claude Code says that it took the gate, but never calls it.

    See the claim claude-bare-skips-hooks.
    """
    if hooks_listing.get("bareMode"):
        raise AgentError(
            "Claude Code is in bare mode, where it cannot gate tool calls, so it has no read tier; "
            "take CLAUDE_CODE_SIMPLE out of its settings, or --bare out of your wrapper"
        )


def refusal(tool: str, arguments: Message, mcp_status: Message) -> str | None:
    """Why the read tier refuses a call, if it does."""
    if tool == "Bash":
        return None if shell.only_reads(str(arguments.get("command"))) else shell.NOT_A_READ
    if tool in _FILE_READERS + _LEFT_TO_CLAUDE:
        return None
    # Two servers' tools can come to share a name, and then both must be harmless.
    marks = [
        entry.get("annotations") or {}
        for server in mcp_status.get("mcpServers", ())
        for entry in server.get("tools") or ()
        if tool == _mcp_name(server["name"], entry["name"])
    ]
    harmless = marks and all(m.get("readOnly") and not m.get("destructive") for m in marks)
    return None if harmless else READ_ONLY


def verdict(tool: str, reason: str | None) -> Message:
    """The gate's reply. Allowing spares a read outside the directory the usual question."""
    if not reason and tool in _LEFT_TO_CLAUDE:
        return {}
    decision = {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny" if reason else "allow",
        "permissionDecisionReason": reason or "It only reads.",
    }
    return {"hookSpecificOutput": decision}


def _mcp_name(server: str, tool: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", f"mcp__{server}__{tool}")
