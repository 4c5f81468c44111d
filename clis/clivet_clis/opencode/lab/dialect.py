"""How OpenCode talks to its model."""

from collections.abc import Iterator, Mapping
from typing import Any

from clivet.errors import UsageError
from clivet.model.chat import ChatCompletions
from clivet.model.dialect import Dialect
from clivet.model.replies import Action, Mcp, Read, Say, Shell, Subagent, Tool, Write
from clivet.model.request import Entry, Origin, Request
from clivet_clis.opencode.log import tool_name


class OpenCodeDialect(Dialect):
    wire = ChatCompletions()
    models = ("openai/gpt-oss-120b", "openai/gpt-oss-20b")
    shell_tool = "bash"
    search_tool = ""
    key_variable = "OPENROUTER_API_KEY"
    request_tokens = 8_000
    vendor_url = "https://openrouter.ai/api"

    def classify(self, headers: Mapping[str, str], body: Mapping[str, Any]) -> Origin | None:
        session, parent = headers.get("x-session-affinity"), headers.get("x-parent-session-id")
        # No header tells its helpers apart. They get no tools, and instructions of their own.
        opening = "" if body.get("tools") else next(self.entries(body)).text[:200]
        if "title generator" in opening:
            return Origin("title", session, parent)
        return Origin("compaction" if "summar" in opening else "main", session, parent)

    def since_abort(self, entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
        # It adds no notice: an abort shows only as one prompt that follows another.
        prompts = [index for index, entry in enumerate(entries) if entry.role == "user"]
        return entries[prompts[-2] + 1 :] if len(prompts) > 1 else entries

    def tools(self, body: Mapping[str, Any]) -> Iterator[str]:
        return map(tool_name, self.wire.tools(body))

    def tool(self, action: Action, request: Request) -> Tool:
        match action:
            case Shell(command, False, more):
                return Tool(self.shell_tool, {"command": command, **more})
            case Read(path):
                return Tool("read", {"filePath": str(request.workspace / path)})
            case Write(path, content):
                file = str(request.workspace / path)
                return Tool("write", {"filePath": file, "content": content})
            case Mcp(server, tool, arguments):
                return Tool(f"{server}_{tool}", arguments)
            case Subagent(prompt, False, None, None):
                call = {"description": "A task", "prompt": prompt, "subagent_type": "general"}
                return Tool("task", call)
        raise UsageError(f"OpenCode has no tool for {action}")

    def verdict(self, allow: bool, reason: str, request: Request) -> Say:
        raise UsageError("OpenCode has no reviewer")

    def side_reply(self, request: Request) -> Say:
        return Say("Scripted session")


DIALECT = OpenCodeDialect()
