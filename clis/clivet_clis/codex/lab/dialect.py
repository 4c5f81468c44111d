"""How Codex talks to its model."""

import json
import os
import re
import shlex
from collections.abc import Mapping
from typing import Any

from clivet.model.dialect import Dialect
from clivet.model.replies import Action, Mcp, Read, Say, Shell, Subagent, Tool, Write
from clivet.model.request import Entry, Origin, Request, since_notice
from clivet.model.responses import Responses

# Codex has no background flag: a command lives on once the call has yielded. These are its limits.
_SHORTEST_YIELD_MS = 250
_LONGEST_YIELD_MS = 30_000

_NO_WORD = re.compile(r"\W", re.ASCII)


class CodexDialect(Dialect):
    wire = Responses()
    models = ("gpt-5.5", "gpt-6-sol")
    shell_tool = "exec_command"
    search_tool = "tool_search"
    key_variable = "OPENAI_API_KEY"
    vendor_url = "https://api.openai.com"

    def classify(self, headers: Mapping[str, str], body: Mapping[str, Any]) -> Origin | None:
        thread = headers.get("thread-id")
        metadata = json.loads(headers.get("x-codex-turn-metadata", "{}"))
        role, kind = headers.get("x-openai-subagent"), metadata.get("request_kind", "turn")
        parent = headers.get("x-codex-parent-thread-id") or headers.get("session-id")
        if role == "guardian":
            return Origin("reviewer", parent)
        if metadata.get("thread_source") == "thread_title":
            return Origin("title", thread)
        if kind == "compaction":
            return Origin("compaction", thread)
        if thread and kind == "turn" and role in (None, "collab_spawn"):
            return Origin("main", thread, parent if role else None)
        return None

    def since_abort(self, entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
        return since_notice(entries, "</turn_aborted>")

    def tool(self, action: Action, request: Request) -> Tool:
        match action:
            case Shell(command, background, more):
                wait = _SHORTEST_YIELD_MS if background else _LONGEST_YIELD_MS
                call = {"cmd": command, "login": False, "yield_time_ms": wait}
                if os.name == "nt":
                    call["shell"] = "bash"  # It would pick PowerShell.
                return Tool(self.shell_tool, {**call, **more})
            case Read(path):
                return self.tool(Shell(f"cat {shlex.quote(path)}"), request)
            case Write(path, content):
                added = "".join(f"+{line}\n" for line in content.removesuffix("\n").split("\n"))
                patch = f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch"
                return Tool("apply_patch", patch)
            case Mcp(server, tool, arguments):
                return Tool(_NO_WORD.sub("_", tool), arguments, _NO_WORD.sub("_", f"mcp__{server}"))
            case Subagent(prompt, _, model, effort):
                chosen = {"message": prompt, "model": model, "reasoning_effort": effort}
                given = {key: value for key, value in chosen.items() if value}
                if "collaboration.spawn_agent" in request.tools:
                    name = f"task_{len(request.entries)}"
                    given |= {"task_name": name, "fork_turns": "none"}
                    return Tool("spawn_agent", given, "collaboration")
                return Tool("spawn_agent", given, "multi_agent_v1")

    def verdict(self, allow: bool, reason: str, request: Request) -> Say:
        return Say(json.dumps({"outcome": "allow" if allow else "deny", "rationale": reason}))


DIALECT = CodexDialect()
