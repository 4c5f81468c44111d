"""Grok's `updates.jsonl` as events. Its other logs are rewritten, or hold no text."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct, field

from clivet_runtime.clis.events import Damage, Event, Header, Kind, Status
from clivet_runtime.clis.logs import Batch
from clivet_runtime.sessions.records import (
    PAUSE,
    Codec,
    as_text,
    count_unknown,
    decode_whole,
    describe_call,
    field_path,
)

MODEL_MARK = b'"modelId"'

_BOOKKEEPING = frozenset(
    [
        "agent_thought_chunk",
        "auto_compact_completed",
        "auto_compact_failed",
        "auto_compact_started",
        "available_commands_update",
        "background_tasks",
        "compaction_checkpoint",
        "current_mode_update",
        "hook_annotation",
        "hook_execution",
        "plan",
        "scheduled_task_created",
        "scheduled_task_deleted",
        "scheduled_task_fired",
        "session_recap",
        "subagent_finished",
        "subagent_spawned",
        "task_backgrounded",
        "task_completed",
        "workflow_updated",
    ]
)
_READ = (
    "user_message_chunk",
    "agent_message_chunk",
    "tool_call",
    "tool_call_update",
    "turn_completed",
    "rewind_marker",
    "retry_state",
)
_ENDINGS: dict[str | None, Status] = {"end_turn": "completed", "cancelled": "aborted"}
_WRAPPED_STEER = re.compile(r"[^\n]*\n<user_query>\n(.*)\n</user_query>", re.DOTALL)


class _TextMeta(Struct, gc=False):
    displayText: str | None = None


class _Text(Struct, gc=False):
    type: str = "text"
    text: str = ""
    meta: _TextMeta | None = field(name="_meta", default=None)


class _Output(Struct, gc=False):
    content: _Text | None = None


class _RawOutput(Struct, gc=False):
    output_for_prompt: str | None = None
    exit_code: int | None = None


class _UpdateMeta(Struct, gc=False, frozen=True):
    modelId: str | None = None
    promptIndex: int | None = None
    hideFromScrollback: bool = False
    hostTurn: bool = False


class _Update(Struct, gc=False, frozen=True):
    sessionUpdate: str = ""
    content: _Text | list[_Output] | None = None
    toolCallId: str | None = None
    title: str | None = None
    status: str | None = None
    rawInput: Any = None
    rawOutput: _RawOutput | str | list[Any] | None = None
    stop_reason: str | None = None
    agent_result: str | None = None
    type: str | None = None
    reason: Any = None
    target_prompt_index: int = 0
    meta: _UpdateMeta = field(name="_meta", default=_UpdateMeta())


class _Meta(Struct, gc=False, frozen=True):
    agentTimestampMs: int | None = None
    streamStartMs: int | None = None
    eventId: str | None = None


class _Params(Struct, gc=False, frozen=True):
    update: _Update = _Update()
    meta: _Meta = field(name="_meta", default=_Meta())


class _Record(Struct, gc=False):
    params: _Params = _Params()


def _bare(record: dict[str, Any]) -> _Record | None:
    name = type_of(record)
    return None if name in _READ else _Record(_Params(_Update(name)))


_CODEC = Codec(_Record, b'{"timestamp":', _bare)


def parse(batches: Iterable[Batch], header: Header, damage: Damage) -> Iterator[Event]:
    turn, in_turn, in_command = 0, False, False
    model = prompt = stream = gave_up = None
    tools: dict[str | None, str | None] = {}
    # One reply may come in several chunks, so it is held until something else follows.
    reply: Event | None = None
    chunks: list[str] = []
    for line, record in _CODEC.records(batches, damage):
        update, meta = record.params.update, record.params.meta
        name, content = update.sessionUpdate, update.content
        if name in _BOOKKEEPING or (name == "tool_call_update" and update.status is None):
            continue
        if name == "retry_state":
            gave_up = update.reason if update.type == "exhausted" else None
            continue
        # A fork begins with a copy of its origin's records, which keep their event ids.
        if header.forked_from and meta.eventId and not meta.eventId.startswith(header.id or ""):
            continue
        if reply:
            if name == "agent_message_chunk" and meta.streamStartMs == stream:
                chunks.append(_text(content))
                continue
            if chunks:
                reply.text += "".join(chunks)
                chunks.clear()
            yield reply
            reply = None
        kind: Kind
        status: Status | None = None
        tool, call = None, update.toolCallId
        if name == "user_message_chunk":
            if isinstance(content, _Text) and content.type != "text":
                continue
            # A slash command that Grok runs by itself is no turn of the conversation.
            if in_command := update.meta.hostTurn:
                continue
            model = header.model = update.meta.modelId or model
            if update.meta.promptIndex not in (None, prompt):
                prompt, in_turn = update.meta.promptIndex, False
                tools.clear()
            kind = "notice" if update.meta.hideFromScrollback else "user"
            text = _text(content) if update.meta.promptIndex is not None else _steer_text(content)
        elif in_command:
            in_command = name != "turn_completed"
            continue
        elif name == "agent_message_chunk":
            kind, text = "assistant", _text(content)
        elif name == "tool_call":
            tool, text = _call(update)
            kind, tools[call] = "tool_call", tool
        elif name == "tool_call_update":
            if update.status not in ("completed", "failed"):
                continue
            kind, tool = "tool_result", tools.pop(call, None)
            if (result := _result(update, line)) is None:
                damage.undecodable += 1
                continue
            text, status = result
        elif name == "turn_completed":
            kind, text, gave_up = "turn_end", as_text(update.agent_result or gave_up or ""), None
            status = _ENDINGS.get(update.stop_reason, "failed")
        elif name == "rewind_marker":
            text = f"Rewound to before prompt {update.target_prompt_index + 1}"
            yield Event("notice", text, turn, meta.agentTimestampMs, line, model)
            prompt = None  # The next one may have the same index as the last.
            continue
        else:
            if line != PAUSE:
                count_unknown(damage, name)
            continue
        if not in_turn and (kind != "tool_result" or not turn):
            turn += 1
            in_turn = True
        event = Event(
            kind, text, turn, meta.agentTimestampMs, line, model, None, tool, call, status
        )
        if kind == "assistant":
            reply, stream = event, meta.streamStartMs
        else:
            in_turn = in_turn and kind != "turn_end"
            yield event


def type_of(record: dict[str, Any]) -> str:
    return field_path(record, "params", "update", "sessionUpdate")


def _text(content: _Text | list[_Output] | None) -> str:
    if isinstance(content, list):
        return "\n".join([part.content.text for part in content if part.content])
    return content.text if content else ""


def _steer_text(content: _Text | list[_Output] | None) -> str:
    if isinstance(content, _Text) and content.meta and content.meta.displayText is not None:
        return content.meta.displayText
    wrapped = _WRAPPED_STEER.match(text := _text(content))
    return wrapped[1] if wrapped else text


def _call(update: _Update) -> tuple[str | None, str]:
    tool, arguments = update.title, update.rawInput
    if tool == "use_tool" and (served := field_path(arguments, "tool_name")):
        return f"mcp__{served}", describe_call(arguments.get("tool_input"), None)
    return tool, describe_call(arguments, "command" if tool == "run_terminal_command" else None)


def _result(update: _Update, line: bytes) -> tuple[str, Status] | None:
    output = update.rawOutput if isinstance(update.rawOutput, _RawOutput) else _RawOutput()
    text = output.output_for_prompt or _text(update.content) or _nested_output(line)
    if text is None:
        return None
    return text, "failed" if update.status == "failed" or output.exit_code else "completed"


def _nested_output(line: bytes) -> str | None:
    """Tools that show no text each have their own form of result, with the text deep inside."""
    if (record := decode_whole(line)) is None:
        return None  # The fault is in a part that the first decoding passed over.
    value = record["params"]["update"].get("rawOutput")
    while isinstance(value, dict):
        for key in ("tool_output_for_prompt", "output", "content"):
            if key in value:
                value = value[key]
                break
        else:
            inner = [item for key, item in value.items() if key != "type"]
            if len(inner) != 1:
                break
            value = inner[0]
    return describe_call(value, None)
