"""How Codex talks to its model."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from clivet.model.dialect import Dialect
from clivet.model.replies import Action, Mcp, Read, Say, Shell, Subagent, Tool, Write
from clivet.model.request import Entry, Origin, Request, since_notice
from clivet.model.responses import Responses

# Codex has no background flag: a command lives on once the call has yielded. These are its limits.
_SHORTEST_YIELD_MS = 250
_LONGEST_YIELD_MS = 30_000

_NO_WORD = re.compile(r"\W", re.ASCII)

_DECLARED = re.compile(r"^declare const tools: \{ (\w+)\(", re.MULTILINE)
# A script would hand back control after 30 s, and then a gate would hold nothing up.
_NO_EARLY_YIELD = '// @exec: {"yield_time_ms": 3600000}'
# A script prints a result as a direct call gives it, so that one rule fits every model.
_PRINT_COMMAND = (
    "text(result.session_id == null ? `Process exited with code ${result.exit_code}`"
    " : `Process running with session ID ${result.session_id}`);\ntext(result.output);"
)
_PRINT_MCP = "for (const part of result.content) text(part.text ?? part);"


class CodexDialect(Dialect):
    wire: Responses = Responses()
    models = ("gpt-5.5", "gpt-6-sol")
    shell_tool = "exec_command"
    search_tool = "tool_search"
    script_tool = "exec"
    key_variable = "OPENAI_API_KEY"
    request_tokens = 12_000
    vendor_url = "https://api.openai.com"

    def classify(self, headers: Mapping[str, str], body: Mapping[str, Any]) -> Origin | None:
        # The header has been renamed twice. At first a thread was called a session.
        thread = headers.get("thread-id") or headers.get("thread_id") or headers.get("session_id")
        metadata = json.loads(headers.get("x-codex-turn-metadata", "{}"))
        role, kind = headers.get("x-openai-subagent"), metadata.get("request_kind", "turn")
        parent = headers.get("x-codex-parent-thread-id") or headers.get("session-id")
        if role == "guardian":
            return Origin("reviewer", parent)
        if metadata.get("thread_source") == "thread_title":
            return Origin("title", thread)
        # Before it named the kind, a compaction differed only in having no tools.
        unnamed = thread and "request_kind" not in metadata and not any(self.wire.tools(body))
        if kind == "compaction" or unnamed:
            return Origin("compaction", thread)
        if thread and kind == "turn" and role in (None, "collab_spawn"):
            return Origin("main", thread, parent if role else None)
        return None

    def tools(self, body: Mapping[str, Any]) -> Iterator[str]:
        """In code mode, also those that a script can call, under their usual names."""
        for name, tool in self.wire.definitions(body):
            name = name.removeprefix("functions.")
            yield name
            if name == self.script_tool:
                for nested in _DECLARED.findall(tool.get("description", "")):
                    yield ".".join(nested.rsplit("__", 1))

    def since_abort(self, entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
        return since_notice(entries, "</turn_aborted>")

    def tool(self, action: Action, request: Request) -> Tool:
        call = self._direct(action, request)
        listed = f"{call.namespace}.{call.name}" if call.namespace else call.name
        name = listed.replace(".", "__")
        if self.script_tool not in request.tools:
            # Before it had namespaces, Codex put a server's name in its tools' names.
            flat = name if isinstance(action, Mcp) else call.name
            return Tool(flat, call.arguments) if flat in request.tools else call
        if isinstance(action, Subagent) and listed in self.wire.tools(request.body):
            return call
        arguments = json.dumps(call.arguments, ensure_ascii=False)
        if isinstance(action, Mcp):
            printing = _PRINT_MCP
        else:
            printing = _PRINT_COMMAND if name == self.shell_tool else "text(result);"
        script = f"{_NO_EARLY_YIELD}\nconst result = await tools.{name}({arguments});\n{printing}"
        return Tool(self.script_tool, script)

    def _direct(self, action: Action, request: Request) -> Tool:
        match action:
            case Shell(command, background, more):
                wait = _SHORTEST_YIELD_MS if background else _LONGEST_YIELD_MS
                call = {"cmd": command, "login": False, "yield_time_ms": wait}
                if os.name == "nt":
                    call["shell"] = "bash"  # It would pick PowerShell.
                return Tool(self.shell_tool, {**call, **more})
            case Read(path):
                return self._direct(Shell(f"cat {shlex.quote(path)}"), request)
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
