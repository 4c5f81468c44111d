"""The calls that a script makes in code mode. Each is in the log only as a finished item."""

from typing import Any, NamedTuple

from clivet_runtime.clis.events import Status
from clivet_runtime.sessions.records import as_text, describe_call, field_path

ID_PREFIX = "exec-"
_SHELL_SWITCHES = ("-c", "-lc", "-Command", "/c")


class Call(NamedTuple):
    tool: str
    text: str
    output: str
    status: Status


def call_of(item: dict[str, Any]) -> Call | None:
    """Under the name that the tool has when the model calls it directly."""
    status: Status = "completed" if item.get("status", "completed") == "completed" else "failed"
    match item:
        case {"type": "CommandExecution", "command": [*words]}:
            output = field_path(item, "aggregated_output")
            return Call("exec_command", _command(list(map(as_text, words))), output, status)
        case {"type": "FileChange", "changes": dict(changes)}:
            output = field_path(item, "stdout") + field_path(item, "stderr")
            return Call("apply_patch", describe_call(changes, None), output, status)
        case {"type": "McpToolCall", "server": server, "tool": tool}:
            text = describe_call(item.get("arguments"), None)
            return Call(f"mcp__{server}__{tool}", text, _mcp_output(item), status)
        case {"type": "ImageView"}:
            return Call("view_image", f"path={field_path(item, 'path')}", "", status)
        case {"type": "WebSearch"}:
            return Call("web_search", f"query={field_path(item, 'query')}", "", status)
        case {"tool": str(tool)}:
            text = describe_call(item.get("arguments") or item.get("prompt"), None)
            return Call(tool, text, "", status)
    return None


def _command(words: list[str]) -> str:
    """What the model wrote, without the shell that Codex put around it."""
    return words[-1] if len(words) > 2 and words[-2] in _SHELL_SWITCHES else " ".join(words)


def _mcp_output(item: dict[str, Any]) -> str:
    match item:
        case {"result": {"content": [*parts]}}:
            return "\n".join(field_path(part, "text") for part in parts)
    return field_path(item, "error", "message")
