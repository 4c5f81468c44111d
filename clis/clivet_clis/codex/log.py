"""Codex's rollout as events, in both of its history modes.

Messages come from `event_msg` records: a `response_item` message may be injected context or a
compaction's summary. Tool calls come from `response_item`, the only place that has every call
of the model. The calls of its scripts come from their items.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from msgspec import Struct

from clivet_clis.codex import log_scripts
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

MODEL_MARK = b'"type":"turn_context"'

_BOOKKEEPING = frozenset(
    [
        "additional_tools",
        "agent_reasoning",
        "agent_reasoning_raw_content",
        "compaction",
        "configuration_update",
        "context_compacted",
        "context_compaction",
        "entered_review_mode",
        "error",
        "exited_review_mode",
        "ghost_snapshot",
        "image_generation_call",
        "image_generation_end",
        "inter_agent_communication_metadata",
        "reasoning",
        "sub_agent_activity",
        "thread_goal_updated",
        "thread_name_updated",
        "thread_settings_applied",
        "token_count",
        "token_usage_record",
        "web_search_end",
        "world_state",
    ]
)
_CALLS = frozenset(["function_call", "custom_tool_call", "tool_search_call", "web_search_call"])
_OUTPUTS = frozenset(["function_call_output", "custom_tool_call_output", "tool_search_output"])
_READ = (
    *(*_CALLS, *_OUTPUTS, "session_meta", "turn_context", "task_started", "task_complete"),
    *("turn_aborted", "UserMessage", "AgentMessage", "user_message", "agent_message", "message"),
)
_WAKE_UPS = ("<subagent_notification>", "<codex_internal_context", "<goal_context>")
# What a tool that really ran puts above its output. A refusal is bare text.
_REPORT = re.compile(
    r"(?:Chunk ID: .*\n)?(?:Wall time: .*\n)?(?:(?P<ran>(?:Process exited with code|Exit code:) 0$"
    r"|Process running|Script (?:completed|running)|Output:)|(?P<aborted>aborted by user))",
    re.MULTILINE,
)
_REPORTING_TOOLS = ("exec", "apply_patch", "write_stdin", "shell", "mcp__")


class _Part(Struct, gc=False):
    text: str | None = None
    encrypted_content: str | None = None


class _Item(Struct, gc=False):
    type: str = ""
    id: str | None = None
    status: str | None = None
    phase: str | None = None
    content: str | list[_Part | str] | None = None


class _Payload(Struct, gc=False, frozen=True):
    type: str = ""
    id: str | None = None
    turn_id: str | None = None
    item: _Item | None = None
    role: str | None = None
    author: str | None = None
    recipient: str | None = None
    content: str | list[_Part | str] | None = None
    message: Any = None
    phase: str | None = None
    name: str | None = None
    namespace: str | None = None
    call_id: str | None = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: str | list[_Part | str] | None = None
    result: Any = None
    error: Any = None
    started_at: Any = None
    last_agent_message: str | None = None
    num_turns: int = 0
    model: str | None = None
    effort: str | None = None
    cwd: str | None = None
    cli_version: str | None = None
    model_provider: str | None = None
    parent_thread_id: str | None = None
    forked_from_id: str | None = None
    source: Any = None


class _Record(Struct, gc=False):
    timestamp: str | None = None
    type: str = ""
    payload: _Payload = _Payload()


def _bare(record: dict[str, Any]) -> _Record | None:
    *_, name = type_of(record).split("/")
    if name in _READ:
        return None
    return _Record(type=field_path(record, "payload", "type") or field_path(record, "type"))


_CODEC = Codec(_Record, b'{"timestamp":', _bare)


def parse(batches: Iterable[Batch], header: Header, damage: Damage) -> Iterator[Event]:
    turn = 0
    # A turn is counted at its first event, since a compaction also starts and completes one.
    started, compacted, inherited = False, False, False
    model = effort = None
    tools: dict[str | None, str] = {}
    outcomes: dict[str | None, Status] = {}
    records = _CODEC.records(batches, damage)
    if header.forked_from:
        inherited, records = _begins_inherited(records, header)
    for line, record in records:
        payload = record.payload
        name = payload.type or record.type
        if name in _BOOKKEEPING:
            continue
        if name == "task_started":
            started, compacted, inherited = True, False, _predates_fork(payload, header)
            tools.clear()
            outcomes.clear()
            continue
        if inherited:
            continue
        kind: Kind
        status: Status | None = None
        tool = None
        if name == "item_completed":
            item = payload.item or _Item()
            if item.type == "AgentMessage":
                kind, text = "assistant", _text(item.content, "")
            elif item.type == "UserMessage":
                kind, text = "user", _text(item.content, "")
            else:
                if item.id in tools and item.status:
                    outcomes[item.id] = "completed" if item.status == "completed" else "failed"
                elif (item.id or "").startswith(log_scripts.ID_PREFIX):
                    # It can end after its turn, so it never opens one.
                    for kind, text, tool, status in _scripted(line):
                        stamp = record.timestamp
                        yield Event(
                            kind, text, turn, stamp, line, model, effort, tool, item.id, status
                        )
                continue
        elif name == "message":
            if payload.role == "assistant":
                continue
            kind, text = "notice", _text(payload.content)
            if not text.startswith(_WAKE_UPS):
                continue
        elif name in _CALLS:
            tool = tools[payload.call_id] = _tool_name(payload)
            kind, text = "tool_call", _call_text(payload)
        elif name in _OUTPUTS:
            if payload.call_id is None and payload.name:
                continue  # Context that Codex adds in the guise of a result.
            tool = tools.pop(payload.call_id, None)
            kind, text = "tool_result", _text(payload.output)
            status = outcomes.pop(payload.call_id, None) or _reported_status(tool or "", text)
        elif name == "turn_context":
            model = header.model = payload.model
            effort, header.directory = payload.effort, payload.cwd or header.directory
            continue
        elif name == "task_complete":
            silent = not payload.error and payload.last_agent_message is None
            # A read from mid-log may have missed the record that marks a compaction.
            if (started and compacted) or (silent and not started and not turn):
                started = False
                continue
            kind, text = "turn_end", field_path(payload.error, "message") if payload.error else ""
            # Versions that give no start time give no error either, only the lack of an answer.
            unanswered = payload.started_at is None and payload.last_agent_message is None
            status = "failed" if payload.error or unanswered else "completed"
        elif name == "turn_aborted":
            kind, text, status = "turn_end", "", "aborted"
        elif name == "user_message":
            kind, text = "user", as_text(payload.message or "")
        elif payload.author and payload.recipient:
            from_above = payload.recipient.startswith(f"{payload.author}/")
            kind, text = "user" if from_above else "notice", _text(payload.content)
        elif name == "agent_message":
            kind, text = "assistant", as_text(payload.message or "")
        elif name == "thread_rolled_back":
            kind, text = "notice", f"Turns rolled back: {payload.num_turns}"
        else:
            if name == "session_meta":
                _fill(header, payload)
            elif name == "compacted":
                compacted = True
            elif name.endswith("_end") and payload.call_id:
                if field_path(payload.result, "Err") or _is_mcp_error(payload.result):
                    outcomes[payload.call_id] = "failed"
            elif line != PAUSE:
                count_unknown(damage, name)
            continue
        if started or (not turn and kind != "notice"):
            turn += 1
            started = False
        call = payload.call_id
        event = Event(kind, text, turn, record.timestamp, line, model, effort, tool, call, status)
        if kind == "assistant" and (payload.item or payload).phase == "commentary":
            event.part = "commentary"
        yield event


def type_of(record: dict[str, Any]) -> str:
    names = [("type",), ("payload", "type"), ("payload", "item", "type")]
    return "/".join(filter(None, [field_path(record, *keys) for keys in names]))


def _scripted(line: bytes) -> Iterator[tuple[Kind, str, str, Status | None]]:
    match decode_whole(line):
        case {"payload": {"item": dict(item)}} if call := log_scripts.call_of(item):
            yield "tool_call", call.text, call.tool, None
            yield "tool_result", call.output, call.tool, call.status


def _fill(header: Header, meta: _Payload) -> None:
    """A fork repeats its origin's header after its own, so only the first one counts."""
    if header.id is None:
        header.id, header.directory, header.forked_from = meta.id, meta.cwd, meta.forked_from_id
        header.version, header.provider = meta.cli_version, meta.model_provider
        spawner = field_path(meta.source, "subagent", "thread_spawn", "parent_thread_id")
        header.parent = meta.parent_thread_id or spawner or None


def _begins_inherited(
    records: Iterator[tuple[bytes, _Record]], header: Header
) -> tuple[bool, Iterator[tuple[bytes, _Record]]]:
    """Whether a read from mid-log begins inside a copied turn. Also gives the records back."""
    ahead = []
    for line, record in records:
        ahead.append((line, record))
        if record.payload.turn_id or line == PAUSE:
            break
    return _predates_fork(ahead[-1][1].payload, header), chain(ahead, records)


def _predates_fork(start: _Payload, header: Header) -> bool:
    """Copied turns get new timestamps but keep their ids, and version 7 UUIDs sort by time."""
    if not header.forked_from:
        return False
    turn_id, thread_id = start.turn_id or "", header.id or ""
    by_time = turn_id[14:15] == thread_id[14:15] == "7"
    return by_time and turn_id[:13] < thread_id[:13]


def _text(content: str | list[_Part | str] | None, separator: str = "\n") -> str:
    if not isinstance(content, list):
        return content or ""
    texts = []
    for part in content:
        texts.append(part if isinstance(part, str) else part.text or part.encrypted_content or "")
    return separator.join(texts)


def _tool_name(call: _Payload) -> str:
    name = call.name or call.type.removesuffix("_call")
    if call.namespace and call.namespace.startswith("mcp__"):
        return f"{call.namespace.rstrip('_')}__{name}"
    return name


def _call_text(call: _Payload) -> str:
    arguments = call.arguments or call.input or call.action
    if type(call.arguments) is str:
        arguments = decode_whole(call.arguments) or arguments
    return describe_call(arguments, "cmd" if call.name == "exec_command" else None)


def _reported_status(tool: str, output: str) -> Status | None:
    if report := _REPORT.match(output):
        return "aborted" if report["aborted"] else "completed"
    if tool.endswith(("send_message", "followup_task")) and not output:
        return "completed"  # A message to another agent gets an answer only if it is refused.
    return "failed" if tool.startswith(_REPORTING_TOOLS) else None


def _is_mcp_error(result: Any) -> bool:
    reply = result.get("Ok") if isinstance(result, dict) else None
    return isinstance(reply, dict) and bool(reply.get("isError"))
