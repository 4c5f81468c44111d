"""Codex's approval requests: what each asks for, and the reply that decides it once. No I/O."""

from collections.abc import Mapping
from dataclasses import dataclass

from clivet_runtime.agents.turns import in_full
from clivet_runtime.clis.transport import Message


@dataclass(frozen=True, slots=True)
class Approval:
    tool: str
    detail: str
    yes: Message
    no: Message


def parse(method: str, params: Message, patches: Mapping[str, list[Message]]) -> Approval | None:
    """None for a request that is no approval. A patch is known only from its item."""
    reason = {"reason": params.get("reason")}
    # The other decisions outlast the request (codex-amendment-persists).
    yes, no = {"decision": "accept"}, {"decision": "decline"}
    match method:
        case "item/commandExecution/requestApproval":
            fields = {
                "command": params.get("command"),
                "directory": params.get("cwd"),
                "network": params.get("networkApprovalContext"),
                "permissions": params.get("additionalPermissions"),
            }
            return Approval("exec_command", in_full(fields | reason), yes, no)
        case "item/fileChange/requestApproval":
            changes = [
                in_full({"path": change["path"], "kind": change["kind"], "diff": change["diff"]})
                for change in patches.get(params["itemId"], ())
            ]
            scope = in_full(reason | {"write access to": params.get("grantRoot")})
            return Approval("apply_patch", "\n".join(filter(None, [scope, *changes])), yes, no)
        case "item/permissions/requestApproval":
            wanted = {"permissions": params["permissions"]}
            detail = in_full(wanted | {"directory": params.get("cwd")} | reason)
            grant = wanted | {"scope": "turn"}
            return Approval("request_permissions", detail, grant, {"permissions": {}})
        case "mcpServer/elicitation/request":
            meta = params.get("_meta") or {}
            if meta.get("codex_approval_kind") == "mcp_tool_call":
                detail = in_full({"asks": params["message"], "arguments": meta.get("tool_params")})
                accept = {"action": "accept", "content": {}}
                return Approval(
                    f"mcp__{params['serverName']}", detail, accept, {"action": "decline"}
                )
    return None
