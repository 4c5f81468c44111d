"""Claude Code's session log as events.

The log is a tree: two writers, or a rewind, give it branches. Each record is taken once, in the
order in which it was written, so that nothing that happened is hidden from a check.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from msgspec import Struct

from clivet_clis.claude.protocol import ANSWER_TOOL
from clivet_runtime.clis.events import Damage, Event, Header, Part, Status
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

MODEL_MARK = b'"role":"assistant"'

_BOOKKEEPING = frozenset(
    [
        "agent-color",
        "agent-name",
        "agent-setting",
        "ai-title",
        "api-request",
        "api-request-blob",
        "api-request-shape",
        "atis-latch",
        "attribution-snapshot",
        "call-started",
        "content-replacement",
        "cost-state",
        "custom-title",
        "file-history-delta",
        "file-history-snapshot",
        "last-prompt",
        "mode",
        "permission-mode",
        "pr-link",
        "progress",
        "queue-operation",
        "relocated",
        "summary",
        "tag",
        "tools-used",
        "worktree-state",
    ]
)
_OPENER = b'{"parentUuid":'
_MAX_HELD = 10_000
_MESSAGES = frozenset(["user", "assistant"])
_FINAL_STOP_REASONS = ("end_turn", "stop_sequence", "refusal")
_INTERRUPT = "[Request interrupted by user"
_LOCAL_COMMAND = ("<command-name>", "<local-command-", "<bash-input>", "<bash-stdout>")
_ADDED_CONTEXT = ("<system-reminder>", "<ide_opened_file>", "<ide_selection>")


class _Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str | None = None
    name: str | None = None
    input: Any = None
    tool_use_id: str | None = None
    content: Any = None
    is_error: bool | None = None


class _Message(Struct, gc=False, frozen=True):
    id: str | None = None
    model: str | None = None
    stop_reason: str | None = None
    content: str | list[_Block] = ""


class _Origin(Struct, gc=False):
    kind: str = ""


class _Attachment(Struct, gc=False):
    type: str = ""
    prompt: str | list[_Block] = ""
    commandMode: str | None = None
    origin: _Origin | None = None


class _Record(Struct, gc=False):
    type: str = ""
    uuid: str | None = None
    timestamp: str | None = None
    cwd: str | None = None
    version: str | None = None
    message: _Message = _Message()
    attachment: _Attachment | None = None
    origin: _Origin | None = None
    promptSource: str | None = None
    permissionMode: str | None = None
    requestedModel: str | None = None
    effort: str | None = None
    toolCallEnded: str | None = None
    isMeta: bool = False
    isCompactSummary: bool = False
    isApiErrorMessage: bool = False


class _Aside(Struct, gc=False):
    """What is read of a record that is no message. Each field of `_Record` slows every line."""

    subtype: Any = None
    provider: Any = None


_Records = Iterator[tuple[bytes, _Record]]


def _bare(record: dict[str, Any]) -> _Record | None:
    if type_of(record) in ("user", "assistant", "attachment/queued_command"):
        return None
    return _Record(field_path(record, "type"))


_CODEC = Codec(_Record, _OPENER, _bare)


def parse(batches: Iterable[Batch], header: Header, damage: Damage) -> Iterator[Event]:
    """Also works out where turns begin and end, which the log does not say.

    It is one loop, as a call for each record would slow a full read by a tenth.
    """
    turn, in_turn = 0, False
    last_reply = None
    spoke, answer = False, ""  # Whether a next text goes on from the last; a schema's answer.
    cut_short = False
    tools: dict[str | None, str | None] = {}
    # Held back, as each block of the final reply has a record of its own with the stop reason,
    # and a Stop hook may still make the turn go on.
    ending: Event | None = None
    # Compaction can append earlier records again. Hashes take a third of the memory of ids.
    seen: set[int] = set()
    records = _CODEC.records(batches, damage)
    for line, record in _without_unread_repeats(records) if header.version else records:
        name = record.type
        if name in _BOOKKEEPING:
            continue
        steer = None
        if name == "attachment":
            steer = record.attachment
            if steer is None or steer.type != "queued_command":
                continue
        elif name not in _MESSAGES:
            aside = _Aside() if line == PAUSE else decode_whole(line, _Aside)
            if aside is None:
                damage.undecodable += 1
            elif line == PAUSE or aside.subtype == "turn_duration":
                if ending:
                    yield ending
                    in_turn, ending = False, None
            elif name == "api-request-route":
                header.provider = aside.provider if isinstance(aside.provider, str) else None
            elif name != "system":
                count_unknown(damage, name)
            continue
        if record.uuid:
            if (key := hash(record.uuid)) in seen:
                continue
            seen.add(key)
        header.directory, header.version = record.cwd, record.version
        message, time = record.message, record.timestamp
        content = steer.prompt if steer else message.content
        blocks = [_Block("text", content)] if isinstance(content, str) else content
        if steer:
            turn, in_turn = turn or 1, True
            woken = steer.commandMode == "task-notification" or _is_wake_up(steer.origin)
            for text in _sent_texts(blocks):
                yield Event("notice" if woken else "user", text, turn, time, line)
        elif name == "assistant" and not record.isApiErrorMessage:
            if message.model == "<synthetic>":
                continue
            if not in_turn and (message.id is None or message.id != last_reply):
                turn, in_turn = turn + 1, True
            spoke = spoke and (message.id == last_reply or cut_short)
            last_reply, effort, ending = message.id, record.effort, None
            cut_short = message.stop_reason == "max_tokens"
            model = header.model = record.requestedModel or message.model
            for block in blocks:
                if block.type == "tool_use":
                    tool = tools[block.id] = block.name
                    spoke, answer = False, as_text(block.input) if tool == ANSWER_TOOL else ""
                    text = describe_call(block.input, "command" if tool == "Bash" else None)
                    yield Event("tool_call", text, turn, time, line, model, effort, tool, block.id)
                elif block.text:
                    part: Part | None = "continuation" if spoke else None
                    if message.stop_reason == "refusal":
                        part = "retracted"
                    spoke = True
                    yield Event("assistant", block.text, turn, time, line, model, effort, part=part)
            if in_turn and not tools and message.stop_reason in _FINAL_STOP_REASONS:
                ending = Event("turn_end", "", turn, time, line, model, effort, status="completed")
        elif name == "user" and blocks and blocks[0].type == "tool_result":
            if not turn:
                turn, in_turn = 1, True
            for block in blocks:
                if block.type == "tool_result":
                    call, output, model = block.tool_use_id, block.content, header.model
                    text = output if isinstance(output, str) else _joined_parts(output)
                    tool = tools.pop(call, None)
                    how = _failure(record) if block.is_error else "completed"
                    yield Event("tool_result", text, turn, time, line, model, None, tool, call, how)
                    if tool == ANSWER_TOOL and answer and not block.is_error:  # No reply follows.
                        yield Event("assistant", answer, turn, time, line, model)
                        ending = Event("turn_end", "", turn, time, line, model, status="completed")
        elif name == "user" and (record.isCompactSummary or (record.isMeta and not record.origin)):
            continue
        # Only what was sent has a source or a mode, so it cannot pass for the CLI's own record.
        elif name == "user" and (record.promptSource or record.permissionMode or _is_plain(blocks)):
            if ending:
                yield ending
            turn, in_turn, ending, spoke = turn + 1, True, None, False
            tools.clear()
            woken = _is_wake_up(record.origin)
            for text in _sent_texts(blocks):
                yield Event("notice" if woken else "user", text, turn, time, line)
        elif (in_turn or not turn) and (early := _early_end(record, blocks)):
            turn, in_turn, ending = turn or 1, False, None
            how, text = early
            yield Event("turn_end", text, turn, time, line, header.model, status=how)


def type_of(record: dict[str, Any]) -> str:
    names = [("type",), ("subtype",), ("attachment", "type")]
    return "/".join(filter(None, [field_path(record, *keys) for keys in names]))


def _without_unread_repeats(records: _Records) -> _Records:
    """Where the log's start is not read, its repeats show by being older than the first message.

    A message that waited is older too, but it follows on from the record before it.
    """
    earliest, previous, past_message = "", "", False
    for pair in chain(_opening(records), records):
        line, record = pair
        if record.uuid and record.timestamp:
            older = record.timestamp < earliest
            if older and not line.startswith(f'"{previous}"'.encode(), len(_OPENER)):
                continue
            previous = record.uuid
            if not past_message:
                earliest, past_message = record.timestamp, record.type in _MESSAGES
        yield pair


def _opening(records: _Records) -> list[tuple[bytes, _Record]]:
    """The records up to the first compaction, unless the read began among those that it repeats.

    That shows by the absence of the record that the compaction follows on from.
    """
    held = []
    for pair in islice(records, _MAX_HELD):
        held.append(pair)
        line, record = pair
        if record.type == "system" and (
            parent := field_path(decode_whole(line), "logicalParentUuid")
        ):
            return held if any(earlier.uuid == parent for _, earlier in held) else [pair]
        if line == PAUSE:
            break
    return held


def _is_plain(blocks: list[_Block]) -> bool:
    return not (blocks and blocks[0].text.startswith((_INTERRUPT, *_LOCAL_COMMAND)))


def _is_wake_up(origin: _Origin | None) -> bool:
    return origin is not None and origin.kind not in ("human", "coordinator", "peer")


def _sent_texts(blocks: list[_Block]) -> list[str]:
    """Messages that waited together share a record, with a block each."""
    if len(blocks) == 1 and blocks[0].type == "text":
        return [blocks[0].text]
    texts = [block.text for block in blocks if block.type == "text"]
    if len(texts) != 1:
        texts = [text for text in texts if not text.startswith(_ADDED_CONTEXT)] or [""]
    return texts


def _early_end(record: _Record, blocks: list[_Block]) -> tuple[Status, str] | None:
    """How the turn ended and with what error, if this record of the CLI's own cuts it short."""
    if record.type == "assistant":
        return "failed", "\n".join(block.text for block in blocks)
    return ("aborted", "") if blocks[0].text.startswith(_INTERRUPT) else None


def _failure(result: _Record) -> Status:
    return "aborted" if result.toolCallEnded == "stopped_during_run" else "failed"


def _joined_parts(content: Any) -> str:
    parts = content if isinstance(content, list) else []
    return "\n".join(filter(None, [field_path(part, "text") for part in parts]))
