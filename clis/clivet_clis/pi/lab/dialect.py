"""How Pi talks to its model."""

import re
from collections.abc import Mapping
from typing import Any

from clivet.errors import UsageError
from clivet.model.chat import ChatCompletions
from clivet.model.dialect import Dialect
from clivet.model.replies import Action, Mcp, Read, Say, Shell, Tool, Write
from clivet.model.request import Entry, Origin, Request


class PiDialect(Dialect):
    wire = ChatCompletions()
    models = ("openai/gpt-oss-120b", "openai/gpt-oss-20b")
    shell_tool = "bash"
    search_tool = "tool_search"
    script_tool = "codemode"
    key_variable = "OPENROUTER_API_KEY"
    request_tokens = 3_000
    vendor_url = "https://openrouter.ai/api"

    def classify(self, headers: Mapping[str, str], body: Mapping[str, Any]) -> Origin | None:
        compacts = not body.get("tools") and "summar" in next(self.entries(body)).text[:200]
        return Origin("compaction" if compacts else "main", headers.get("x-session-affinity"))

    def since_abort(self, entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
        # It adds no notice: an abort shows only as one prompt that follows another.
        prompts = [index for index, entry in enumerate(entries) if entry.role == "user"]
        return entries[prompts[-2] + 1 :] if len(prompts) > 1 else entries

    def tool(self, action: Action, request: Request) -> Tool:
        match action:
            case Shell(command, False, more):
                return Tool(self.shell_tool, {"command": command, **more})
            case Read(path):
                return Tool("read", {"path": path})
            case Write(path, content):
                return Tool("write", {"path": path, "content": content})
            case Mcp(server, tool, arguments):
                return Tool(re.sub(r"[^A-Za-z0-9_]", "_", f"mcp__{server}__{tool}"), arguments)
        raise UsageError(f"Pi has no tool for {action}")

    def verdict(self, allow: bool, reason: str, request: Request) -> Say:
        raise UsageError("Pi has no reviewer")


DIALECT = PiDialect()
