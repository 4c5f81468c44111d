"""The three tiers in Codex's terms, as parameters of `thread/start` and `thread/resume`."""

import sys
from collections.abc import Iterable, Mapping

from clivet_runtime.agents.base import MCP_SECS
from clivet_runtime.clis.driver import Launch, Tier
from clivet_runtime.clis.transport import AgentError, Message

LIMITS: Mapping[Tier, str] = {
    "read": "Its commands run in a read-only sandbox with no network, so they cannot run dispatch.",
    "work": "Its commands need a reviewer to write outside its directory or use the network.",
    "full": "It has no sandbox, but may ask for approval of a dangerous command.",
}

MCP_SERVER = "dispatch"
_PROFILE = "dispatch-read"
_SANDBOXES = {"read": "readOnly", "work": "workspaceWrite", "full": "dangerFullAccess"}
_SETTINGS: Mapping[Tier, Message] = {
    "read": {"permissions": _PROFILE, "approvalPolicy": "never", "approvalsReviewer": "user"},
    "work": {
        "sandbox": "workspace-write",
        "approvalPolicy": "on-request",
        "approvalsReviewer": "auto_review",
    },
    "full": {
        "sandbox": "danger-full-access",
        "approvalPolicy": "on-request",
        "approvalsReviewer": "user",
    },
}


def thread_parameters(
    launch: Launch, instructions: str, servers: Message, git: Mapping[str, str]
) -> Message:
    """`servers` narrows the user's MCP servers; see `harmless_tools`."""
    ours = {name: value for name, value in launch.env.items() if name.startswith("DISPATCH_")}
    # A login shell resets PATH, and the user's policy may pass on next to nothing.
    variables = {**ours, **_path(launch.env), **git}
    if launch.tier == "read" and sys.platform == "linux":
        # The one place in its sandbox for the temporary files of a diff or a here-document.
        variables["TMPDIR"] = "/dev/shm"
    config: Message = {"shell_environment_policy": {"set": variables}}
    config["mcp_optional_startup_grace_ms"] = MCP_SECS * 1000  # (slow-mcp-missed)
    if launch.effort:
        config["model_reasoning_effort"] = launch.effort
    if launch.mcp_command:
        program, *arguments = launch.mcp_command
        server = {"command": program, "args": arguments, "env": ours}
        servers = servers | {MCP_SERVER: server | {"default_tools_approval_mode": "approve"}}
    if servers:
        config["mcp_servers"] = servers
    if launch.tier == "read":
        # A user's allow rule lifts the sandbox unless it denies some path, even one that does not
        # exist (read-gate-beats-allow-rule).
        nowhere = str(launch.cwd.anchor + "dispatch-read-tier/nowhere")
        config["permissions"] = {_PROFILE: {"filesystem": {":root": "read", nowhere: "deny"}}}
        # These bring MCP servers of their own, which `servers` cannot narrow.
        config["features"] = {"apps": False, "plugins": False}
    optional = {"model": launch.model, "developerInstructions": instructions}
    return {
        **_SETTINGS[launch.tier],
        **{name: value for name, value in optional.items() if value},
        "config": config,
    }


def harmless_tools(configured: Iterable[str], statuses: Iterable[Message]) -> Message:
    """Settings that leave each server only its tools marked read-only and not destructive.

    Codex itself runs a tool that is marked both (codex-destructive-mcp), and any tool of a server
    that the user has set to `approve` (codex-mcp-approve).
    """
    tools = {status["name"]: status["tools"].values() for status in statuses}
    return {
        server: {"enabled_tools": [t["name"] for t in tools.get(server, ()) if _harmless(t)]}
        for server in configured
    }


def shortfall(tier: Tier, thread: Message) -> str | None:
    """How the thread differs from the tier. A read tier that is not read-only is refused."""
    sandbox = thread["sandbox"]["type"]
    profile = (thread.get("activePermissionProfile") or {}).get("id")
    if tier == "read" and (sandbox, profile) != (_SANDBOXES[tier], _PROFILE):
        raise AgentError("this Codex cannot give a read-only permission profile; update it")
    if sandbox != _SANDBOXES[tier]:
        return f"Codex gave the sandbox {sandbox} in place of {_SANDBOXES[tier]}"
    return None


def _harmless(tool: Message) -> bool:
    marks = tool.get("annotations") or {}
    return bool(marks.get("readOnlyHint")) and not marks.get("destructiveHint")


def _path(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name.upper() == "PATH"}
