"""Puts a scenario's files, MCP servers and model rules into its lab."""

import re
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from clivet import model
from clivet.claims.document import typed
from clivet.clis.base import McpServer
from clivet.lab import first_start, plugins
from clivet.lab.http_servers import PORT
from clivet.scenario.language import copies, schema, servers
from clivet.scenario.language.script import Script, Source, trigger_of
from clivet.scenario.language.templates import Context
from clivet.scenario.run.participants import Participants
lazy from clivet.lab import Lab

_SERVER_SECS = 5


def furnish(lab: Lab, script: Script, context: Context) -> list[str]:
    """Returns the text of the inline files, which may hold prompts."""
    texts = []
    entries = [entry.build(context) for entry in script.fixtures]
    for name in (name for fixtures in entries for name in fixtures.restore):
        lab.restore(name)
    for fixtures in entries:
        lab.env |= fixtures.env
        in_home = {f"~/{path.removeprefix('~/')}": item for path, item in fixtures.home.items()}
        for path, content in (fixtures.files | in_home).items():
            _place(lab, path, content, script.document.path)
            texts += [content] if isinstance(content, str) else []
    for name, server in (each for fixtures in entries for each in fixtures.mcp.items()):
        if server.http:
            origin = lab.serve(name, _mcp_server(lab, name, server))
            lab.add_http_mcp(name, origin + server.http, server.headers)
        else:
            lab.add_mcp(name, _mcp_server(lab, name, server))
    first_start.copy_into(lab)
    for path in (path for fixtures in entries for path in fixtures.plugins):
        plugins.install(lab, script.cli, lab.path(path))
    lab.trust_hooks()
    return texts


def server_faults(lab: Lab, script: Script, context: Context, notes: list[str]) -> list[str]:
    """Why each server that the notes call not loaded does not start. The CLIs drop its stderr."""
    unloaded = set(re.findall(r"MCP server (\S+) did not load", "\n".join(notes)))
    return [
        f"started alone, the MCP server {name} {fault}"
        for entry in (script.fixtures if unloaded else ())
        for name, server in entry.build(context).mcp.items()
        if name in unloaded
        and not server.http
        and (fault := _start_alone(lab, _mcp_server(lab, name, server)))
    ]


def _start_alone(lab: Lab, server: McpServer) -> str | None:
    argv = lab.confined([server.command, *server.args])
    try:
        ended = lab.run(*argv, env={**lab.env, **server.env}, timeout=_SERVER_SECS)
    except OSError as error:
        return f"does not run: {error}"
    except subprocess.TimeoutExpired:
        return None
    return f"exits {ended.returncode}: {ended.stderr.strip()[-400:]}" if ended.returncode else None


def _place(lab: Lab, path: str, content: Any, scenario: Path) -> None:
    if source := copies.origin(content, scenario):
        for name, original in reversed(copies.entries(source)):
            if original.is_dir():
                (copy := lab.path(f"{path}/{name}")).mkdir(parents=True, exist_ok=True)
            else:
                copy = lab.write(f"{path}/{name}", copies.content(original))
            # The owner keeps what a new file has, so that a read-only checkout can be worked on.
            copy.chmod(copy.stat().st_mode & 0o700 | original.stat().st_mode & 0o777)
    else:
        lab.write(path, typed(content) if isinstance(content, dict) else str(content or ""))


def _mcp_server(lab: Lab, name: str, server: servers.McpServer) -> McpServer:
    if server.command:
        program, *arguments = server.command
        found = str(lab.path(program)) if "/" in program else program
        return McpServer(found, arguments, server.env)
    stub = lab.mcp_stub(name, [tool.for_stub(key) for key, tool in (server.tools or {}).items()])
    return replace(stub, args=[*stub.args, PORT]) if server.http else stub


class ScriptedRule:
    """A rule of the file as the model server takes it, and the replies that it has given."""

    def __init__(self, source: Source, context: Context, participants: Participants | None) -> None:
        self.given: list[schema.Block] = []
        self.source, self._context, self._participants = source, context, participants
        trigger = trigger_of(source, context)
        self._task = trigger.task
        self.rule = model.Rule(
            self._reply,
            trigger.when,
            trigger.recall,
            trigger.request,
            self._applies,
            trigger.model,
            trigger.times,
        )

    def _applies(self, request: model.Request) -> bool:
        if self._task is None or self._participants is None:
            return True
        return self._participants.is_asker(request, self._task)

    def _reply(self, groups: Mapping[str, str]) -> model.Reply:
        rule = self.source.build(schema.Rule, {**self._context, **groups})
        cli = self._context["cli"]
        blocks = [block for block in rule.blocks or () if not block.clis or cli in block.clis]
        self.given += [rule, *blocks]
        if rule.fail:
            return model.Fail(**dict(rule.fail))
        if rule.hold:
            return model.Hold(rule.hold)
        return model.Response(
            [_block(block) for block in ([rule] if rule.blocks is None else blocks)],
            stop=rule.stop,
            usage=model.Usage(**dict(rule.usage)),
            category=rule.category,
            cut=rule.cut,
            error=rule.error,
        )


def _block(block: schema.Block) -> model.Block:
    match block.kind:
        case "say":
            return model.Say(block.body, phase=block.phase)
        case "shell":
            return model.Shell(block.body, block.background)
        case "think" | "read" | "allow":
            return _BLOCKS[block.kind](block.body)
        case kind:
            return _BLOCKS[kind](**dict(block.body))


_BLOCKS: dict[str, Callable[..., model.Block]] = {
    "think": model.Think,
    "read": model.Read,
    "allow": model.Verdict,
    "write": model.Write,
    "mcp": model.Mcp,
    "subagent": model.Subagent,
    "tool": model.Tool,
}
