"""OpenCode's messages as events. No I/O."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from clivet_runtime.clis.events import Damage, Event, Header, Status
from clivet_runtime.clis.logs import Batch
from clivet_runtime.sessions.records import Codec, count_unknown, describe_call, field_path

MODEL_MARK = b'"modelID"'
_SILENT = {"step-start", "step-finish", "reasoning", "snapshot", "patch", "file", "agent", "retry"}
_OWN_TOOLS = re.compile(r"apply_patch|plan_(enter|exit)|(list|read)_mcp_resource\w*")
_GOES_ON = (None, "tool-calls", "unknown")


class _Time(msgspec.Struct):
    created: int = 0
    completed: int | None = None
    start: int | None = None
    end: int | None = None


class _State(msgspec.Struct):
    status: str = "pending"
    input: Any = None
    output: str = ""
    error: str = ""
    metadata: dict[str, Any] = {}
    time: _Time = msgspec.field(default_factory=_Time)


class _Part(msgspec.Struct, rename={"call": "callID"}):
    type: str = ""
    text: str = ""
    synthetic: bool = False
    tool: str | None = None
    call: str | None = None
    state: _State = msgspec.field(default_factory=_State)
    time: _Time = msgspec.field(default_factory=_Time)


class _Info(msgspec.Struct, rename={"model_id": "modelID"}):
    role: str = ""
    time: _Time = msgspec.field(default_factory=_Time)
    model_id: str | None = None
    variant: str | None = None
    finish: str | None = None
    summary: Any = None
    error: dict[str, Any] | None = None


class _Message(msgspec.Struct):
    info: _Info = msgspec.field(default_factory=_Info)
    parts: list[_Part] = []


_CODEC = Codec(_Message, b'{"info":', lambda _: None)


def parse(batches: Iterable[Batch], header: Header, damage: Damage) -> Iterator[Event]:
    """No row marks a turn's end. A last response does, unless a message came while it ran."""
    turn, in_turn, ended = 0, False, 0
    end: Event | None = None
    for line, message in _CODEC.records(batches, damage):
        info = message.info
        joins = info.role == "user" and info.time.created < ended
        if end and joins and end.status == "completed":
            end = None
        elif end and not joins:
            yield end
            end, in_turn = None, False
        for event in _events(message, damage):
            if not in_turn and event.kind != "notice":
                turn, in_turn = turn + 1, True
            event.turn, event.record = turn, line
            event.model, event.effort = info.model_id, info.variant
            header.model = info.model_id or header.model
            if event.kind == "turn_end":
                end, ended = event, info.time.completed or 0
            else:
                yield event


def tool_name(name: str) -> str:
    """OpenCode calls an MCP tool `SERVER_TOOL`, so a server's name ends at its first underscore."""
    server, joined, tool = name.partition("_")
    return f"mcp__{server}__{tool}" if joined and not _OWN_TOOLS.fullmatch(name) else name


def type_of(record: dict[str, Any]) -> str:
    return field_path(record, "info", "role")


def _events(message: _Message, damage: Damage) -> Iterator[Event]:
    info, created = message.info, message.info.time.created
    compacts = info.summary is True
    for part in message.parts:
        if part.type == "tool":
            yield from _tool(part, created)
        elif part.type in ("compaction", "subtask"):
            yield Event("notice", part.type, stamp=created)
        elif part.type != "text":
            if part.type not in _SILENT:
                count_unknown(damage, part.type)
        elif info.role == "user":
            yield Event("notice" if part.synthetic else "user", part.text, stamp=created)
        elif part.text and (stamp := part.time.end or info.time.completed):
            yield Event("notice" if compacts else "assistant", part.text, stamp=stamp)
    if info.role == "assistant" and info.time.completed and (status := _ending(message)):
        error = field_path(info.error, "data", "message") or field_path(info.error, "name")
        text = (error or info.finish or "") if status == "failed" else ""
        yield Event("turn_end", text, stamp=info.time.completed, status=status)


def _ending(message: _Message) -> Status | None:
    info = message.info
    if info.error:
        return "aborted" if info.error.get("name") == "MessageAbortedError" else "failed"
    calls = any(part.type == "tool" for part in message.parts)
    return None if calls or info.summary is True or info.finish in _GOES_ON else "completed"


def _tool(part: _Part, created: int) -> Iterator[Event]:
    state, tool = part.state, tool_name(part.tool or "")
    if state.status == "pending":
        return
    text = describe_call(state.input, "command" if part.tool == "bash" else None)
    # Its own start is rewritten as its output grows, so it takes the time of its message.
    yield Event("tool_call", text, stamp=created, tool=tool, call=part.call)
    if state.status != "running":
        failed = state.status == "error" or state.metadata.get("exit", 0) != 0
        yield Event(
            "tool_result",
            state.error or state.output,
            stamp=state.time.end,
            tool=tool,
            call=part.call,
            status="failed" if failed else "completed",
        )
