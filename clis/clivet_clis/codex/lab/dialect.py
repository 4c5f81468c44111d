"""How Codex talks to its model."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from clivet.model.dialect import Dialect
from clivet.model.replies import Action, Mcp, Read, Say, Shell, Subagent, Tool, Write
from clivet.model.request import Entry, Origin, Request, since_notice
from clivet.model.responses import Responses
from clivet_clis.codex.lab import code_mode
from clivet_runtime.clis.events import Event

# Codex has no background flag: a command lives on once the call has yielded. These are its limits.
_SHORTEST_YIELD_MS = 250
_LONGEST_YIELD_MS = 30_000

_ABORTED = "</turn_aborted>"
_NO_WORD = re.compile(r"\W", re.ASCII)


class CodexDialect(Dialect):
    wire: Responses = Responses()
    models = ("gpt-6.3-astra", "gpt-6-sol")
    shell_tool = "exec_command"
    search_tool = "tool_search"
    script_tool = code_mode.RUN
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
                yield from code_mode.declared(tool.get("description", ""))

    def entries(self, body: Mapping[str, Any]) -> Iterator[Entry]:
        for role, text in code_mode.without_waits(self.wire.entries(body)):
            # Some models are told of an abort in the developer's role, which is never news.
            yield Entry("user" if role == "system" and _ABORTED in text else role, text)

    def unfinished(self, request: Request) -> Tool | None:
        return code_mode.unfinished(self.since_abort(request.entries))

    def without_scripts(self, events: Sequence[Event]) -> Sequence[Event]:
        return code_mode.without_scripts(events)

    def since_abort(self, entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
        return since_notice(entries, _ABORTED)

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
        if isinstance(action, Mcp):
            return code_mode.script(name, call.arguments, code_mode.PRINT_MCP)
        printing = code_mode.PRINT_COMMAND if name == self.shell_tool else code_mode.PRINT_OTHER
        return code_mode.script(name, call.arguments, printing)

    def named_call(self, call: Tool, request: Request) -> Tool:
        searches = call.name == self.search_tool and self.script_tool in request.tools
        return code_mode.search(call.arguments) if searches else call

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
            case Subagent(prompt, _, model, effort, agent):
                chosen = {
                    "message": prompt,
                    "model": model,
                    "reasoning_effort": effort,
                    "agent_type": agent,
                }
                given = {key: value for key, value in chosen.items() if value}
                if "collaboration.spawn_agent" in request.tools:
                    name = f"task_{len(request.entries)}"
                    given |= {"task_name": name, "fork_turns": "none"}
                    return Tool("spawn_agent", given, "collaboration")
                return Tool("spawn_agent", given, "multi_agent_v1")

    def verdict(self, allow: bool, reason: str, request: Request) -> Say:
        return Say(json.dumps({"outcome": "allow" if allow else "deny", "rationale": reason}))


DIALECT = CodexDialect()
