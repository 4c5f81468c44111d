"""Pi's log as events. No I/O. Branches that the user left are read in the order of writing."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import PureWindowsPath
from typing import Any

import msgspec

from clivet_clis.pi.log_files import id_of
from clivet_clis.pi.protocol import ENDS, was_aborted
from clivet_runtime.clis.events import Damage, Event, Header
from clivet_runtime.clis.logs import Batch
from clivet_runtime.sessions.records import PAUSE, Codec, count_unknown, describe_call, field_path

MODEL_MARK = b'"model'
_READ = {"session", "message", "model_change", "thinking_level_change"}
_NOTICES = {"compaction", "branch_summary", "custom_message"}
_SILENT = {"usage", "context_edit", "custom", "label", "session_info"}


class _Block(msgspec.Struct):
    type: str = ""
    text: str = ""
    id: str | None = None
    name: str | None = None
    arguments: Any = None


class _Message(msgspec.Struct, rename="camel"):
    role: str = ""
    content: str | list[_Block] = ""
    timestamp: float = 0
    provider: str | None = None
    model: str | None = None
    stop_reason: str = ""
    error_message: str = ""
    tool_call_id: str | None = None
    tool_name: str | None = None
    is_error: bool = False
    command: str = ""


class _Record(msgspec.Struct, rename="camel"):
    type: str = ""
    id: str | None = None
    timestamp: str | None = None
    cwd: str | None = None
    parent_session: str | None = None
    provider: str | None = None
    model_id: str | None = None
    thinking_level: str | None = None
    summary: str = ""
    content: str | list[_Block] = ""
    message: _Message = msgspec.field(default_factory=_Message)


def _bare(fields: dict[str, Any]) -> _Record | None:
    kind = field_path(fields, "type")
    return None if kind in _READ else _Record(kind)


_CODEC = Codec(_Record, b'{"type":', _bare)


def parse(batches: Iterable[Batch], header: Header, damage: Damage) -> Iterator[Event]:
    """No record marks a turn's end. A last response does, unless a steer or a retry follows."""
    turn, in_turn = 0, False
    effort: str | None = None
    end: Event | None = None
    for line, record in _CODEC.records(batches, damage):
        message = record.message
        if end and (line == PAUSE or message.role in ("user", "assistant")):
            if line == PAUSE or not _carries_on(end, message):
                yield end
                in_turn = False
            end = None
        if line == PAUSE:
            continue
        _note(header, record)
        effort = record.thinking_level or effort
        for event in _events(record, damage):
            if not in_turn and event.kind != "notice":
                turn, in_turn = turn + 1, True
            event.turn, event.stamp, event.record = turn, record.timestamp, line
            event.model, event.effort = header.model, effort
            if event.kind == "turn_end":
                end = event
            else:
                yield event


def type_of(record: dict[str, Any]) -> str:
    return "/".join(
        filter(None, (field_path(record, "type"), field_path(record, "message", "role")))
    )


def _carries_on(end: Event, message: _Message) -> bool:
    if message.role == "assistant":
        return end.status == "failed"
    # A message bears the time at which it was sent, and its record the time at which it was taken.
    with suppress(ValueError):
        ended = round(datetime.fromisoformat(str(end.stamp)).timestamp() * 1000)
        return end.status == "completed" and 0 < message.timestamp < ended
    return False


def _note(header: Header, record: _Record) -> None:
    if record.type == "session":
        header.id, header.directory = record.id, record.cwd
        header.forked_from = id_of(PureWindowsPath(record.parent_session or "").name) or None
    header.model = record.model_id or record.message.model or header.model
    header.provider = record.provider or record.message.provider or header.provider


def _events(record: _Record, damage: Damage) -> Iterator[Event]:
    message = record.message
    match message.role:
        case "user":
            yield Event("user", _text(message.content))
        case "assistant":
            yield from _response(message)
        case "toolResult":
            result = Event("tool_result", _text(message.content), tool=message.tool_name)
            result.call = message.tool_call_id
            result.status = "failed" if message.is_error else "completed"
            yield result
        case "bashExecution" | "custom":
            yield Event("notice", message.command or _text(message.content))
        case "system":
            pass
        case "" if record.type in _NOTICES:
            yield Event("notice", record.summary or _text(record.content))
        case role if role or record.type not in _READ | _SILENT:
            count_unknown(damage, role or record.type)


def _response(message: _Message) -> Iterator[Event]:
    status = ENDS.get(message.stop_reason)
    if was_aborted(message.stop_reason, message.error_message):
        status = "aborted"
    if text := _text(message.content):
        yield Event("assistant", text, part="retracted" if message.stop_reason == "error" else None)
    blocks = () if isinstance(message.content, str) else message.content
    calls = [block for block in blocks if block.type == "toolCall"]
    if calls and message.stop_reason not in ("error", "aborted"):
        for call in calls:
            text = describe_call(call.arguments, "command" if call.name == "bash" else None)
            yield Event("tool_call", text, tool=call.name, call=call.id)
    elif status:
        error = (message.error_message or message.stop_reason) if status == "failed" else ""
        yield Event("turn_end", error, status=status)


def _text(content: str | list[_Block]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block.text for block in content if block.type == "text")
