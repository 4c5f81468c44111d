"""How Grok talks to its model."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from clivet.model.dialect import Dialect
from clivet.model.replies import Action, Mcp, Read, Say, Shell, Subagent, Tool, Write
from clivet.model.request import Entry, Origin, Request
from clivet.model.responses import Responses

_SIDE_REQUESTS = ("xai-turn-summary-", "xai-title-refresh-", "xai-promptsuggest")


class GrokDialect(Dialect):
    wire = Responses()
    models = ("grok-4.6", "grok-4.5")
    shell_tool = "run_terminal_command"
    search_tool = "search_tool"
    key_variable = "XAI_API_KEY"
    request_tokens = 12_000
    vendor_url = "https://api.x.ai"

    def classify(self, headers: Mapping[str, str], body: Mapping[str, Any]) -> Origin | None:
        session, request = (
            headers.get("x-grok-session-id") or None,
            headers.get("x-grok-req-id", ""),
        )
        if "x-grok-turn-idx" in headers:
            return Origin("main", session)
        if "session_title" in str(body.get("tool_choice")):
            return Origin("title", session)
        if request.startswith("xai-perm-auto-"):
            return Origin("classifier", session)
        if request.startswith("xai-compact"):
            return Origin("compaction", session)
        return Origin("side", session) if request.startswith(_SIDE_REQUESTS) else None

    def since_abort(self, entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
        # Grok adds no notice: an abort shows only as one prompt that follows another.
        prompts = [index for index, entry in enumerate(entries) if _is_prompt(entry)]
        return entries[prompts[-2] + 1 :] if len(prompts) > 1 else entries

    def tool(self, action: Action, request: Request) -> Tool:
        match action:
            case Shell(command, background, more):
                call = {"command": command, "description": "A command", "background": background}
                return Tool(self.shell_tool, {**call, **more})
            case Read(path):
                return Tool("read_file", {"target_file": path})
            case Write(path, content):
                return Tool(
                    "write", {"file_path": str(request.workspace / path), "content": content}
                )
            case Mcp(server, tool, arguments):
                return Tool("use_tool", {"tool_name": f"{server}__{tool}", "tool_input": arguments})
            case Subagent(prompt, background, model, effort, agent):
                call = {"prompt": prompt, "description": "A task", "background": background}
                chosen = {"model": model, "reasoning_effort": effort, "subagent_type": agent}
                return Tool("spawn_subagent", call | {k: v for k, v in chosen.items() if v})

    def verdict(self, allow: bool, reason: str, request: Request) -> Say:
        return Say(json.dumps({"thinking": "", "shouldBlock": not allow, "reason": reason}))

    def side_reply(self, request: Request) -> Say:
        return Say("Scripted session")

    def owes_reply(self, request: Request) -> bool:
        return any(map(_is_prompt, request.news))

    def resource(self, path: str, models: Sequence[str]) -> Mapping[str, Any] | None:
        if path != "/v1/models":
            return None
        efforts = [
            {"value": effort, "label": effort.title(), "default": effort == "high"}
            for effort in ("high", "medium", "low")
        ]
        entry = {
            "api_backend": "responses",
            "context_window": 200_000,
            "supports_reasoning_effort": True,
            "reasoning_effort": "high",
            "reasoning_efforts": efforts,
        }
        return {"data": [{"id": model, **entry} for model in models]}


def _is_prompt(entry: Entry) -> bool:
    return entry.role == "user" and entry.text.startswith("<user_query>")


DIALECT = GrokDialect()
