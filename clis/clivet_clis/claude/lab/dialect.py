"""How Claude Code talks to its model."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from clivet.model.dialect import Dialect
from clivet.model.messages import Messages
from clivet.model.replies import Action, Mcp, Read, Say, Shell, Subagent, Tool, Write
from clivet.model.request import Entry, Origin, Request, since_notice
from clivet.model.wire import texts


class ClaudeDialect(Dialect):
    wire = Messages()
    models = ("claude-opus-5-6", "claude-sonnet-5-6")
    shell_tool = "Bash"
    search_tool = "ToolSearch"
    key_variable = "ANTHROPIC_API_KEY"
    request_tokens = 20_000
    vendor_url = "https://api.anthropic.com"

    def classify(self, headers: Mapping[str, str], body: Mapping[str, Any]) -> Origin | None:
        session = headers.get("x-claude-code-session-id")
        hint = headers.get("x-claude-code-request-class")
        if hint == "compaction" or (hint is None and _asks_for_a_summary(body)):
            return Origin("compaction", session)
        if body.get("tools") and hint != "auxiliary":
            agent = headers.get("x-claude-code-agent-id")
            return Origin("main", agent, session) if agent else Origin("main", session)
        if "title" in str(body.get("output_config", {}).get("format")):
            return Origin("title", session)
        if any(entry.text.startswith("<transcript>") for entry in self.wire.entries(body)):
            return Origin("classifier", session)
        if hint in ("main", "subagent"):  # A session may have been given no tool at all.
            return Origin("main", session)
        # Old versions give no hint, and their requests with no tools are all side requests.
        if hint == "auxiliary" or (hint is None and session) or body.get("max_tokens") == 1:
            return Origin("side", session)
        return None

    def since_abort(self, entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
        return since_notice(entries, "[Request interrupted by user")

    def tool(self, action: Action, request: Request) -> Tool:
        match action:
            case Shell(command, background, more):
                mode = {"run_in_background": True} if background else {}
                return Tool(self.shell_tool, {"command": command, **mode, **more})
            case Read(path):
                return Tool("Read", {"file_path": str(request.workspace / path)})
            case Write(path, content):
                return Tool(
                    "Write", {"file_path": str(request.workspace / path), "content": content}
                )
            case Mcp(server, tool, arguments):
                return Tool(re.sub(r"[^A-Za-z0-9-]", "_", f"mcp__{server}__{tool}"), arguments)
            case Subagent(prompt, background, model, effort, agent):
                call = {"description": "A task", "prompt": prompt, "run_in_background": background}
                # The tool takes a model's family, not its id.
                family = model and model.removeprefix("claude-").partition("-")[0]
                chosen = {"model": family, "effort": effort, "subagent_type": agent}
                return Tool("Agent", call | {key: value for key, value in chosen.items() if value})

    def verdict(self, allow: bool, reason: str, request: Request) -> Say:
        if "<severity>" in request.text:
            return Say(f"<severity>{0 if allow else 100}</severity>")
        return Say("<block>no</block>" if allow else f"<block>yes</block><reason>{reason}</reason>")

    def resource(self, path: str, models: Sequence[str]) -> Mapping[str, Any] | None:
        return {"input_tokens": 10} if path == "/v1/messages/count_tokens" else None


def _asks_for_a_summary(body: Mapping[str, Any]) -> bool:
    last = "".join(texts(body["messages"][-1]["content"]))
    return all(tag in last for tag in ("<analysis>", "</summary>"))


DIALECT = ClaudeDialect()
