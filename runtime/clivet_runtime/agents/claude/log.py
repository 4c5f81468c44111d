"""Claude Code's session log as events.

The log is a tree: two writers, or a rewind, give it branches. Each record is taken once, in the
order in which it was written, so that nothing that happened is hidden from a check.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from clivet_runtime.sessions.events import Damage, Event, Header, Kind, Status
from clivet_runtime.sessions.records import (
    PAUSE,
    Codec,
    count_unknown,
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
    subtype: str | None = None
    uuid: str | None = None
    timestamp: str | None = None
    cwd: str | None = None
    version: str | None = None
    provider: str | None = None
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


def _bare(record: dict[str, Any]) -> _Record | None:
    if type_of(record) in ("user", "assistant", "attachment/queued_command"):
        return None
    return _Record(field_path(record, "type"))


_CODEC = Codec(_Record, b'{"parentUuid":', _bare)


def parse(lines: Iterable[bytes], header: Header, damage: Damage) -> Iterator[Event]:
    turns = _Turns(header)
    # Compaction can append earlier records again. Hashes take a third of the memory of ids.
    seen: set[int] = set()
    # Where the log's start is not read, such records show by being older than the first one.
    earliest = None if header.version else ""
    for line, record in _CODEC.records(lines, damage):
        kind = record.type
        if kind in _BOOKKEEPING:
            continue
        if kind == "assistant":
            read = turns.reply
        elif kind == "user":
            read = turns.input
        elif kind == "attachment":
            if record.attachment is None or record.attachment.type != "queued_command":
                continue
            read = turns.steer
        else:
            if line == PAUSE or record.subtype == "turn_duration":
                yield from turns.flush()
            elif kind == "api-request-route":
                header.provider = record.provider
            elif kind != "system":
                count_unknown(damage, kind)
            continue
        if earliest is None:
            earliest = record.timestamp
        elif record.timestamp and record.timestamp < earliest:
            continue
        if record.uuid:
            if (key := hash(record.uuid)) in seen:
                continue
            seen.add(key)
        header.directory, header.version = record.cwd, record.version
        yield from read(line, record)


def type_of(record: dict[str, Any]) -> str:
    names = [("type",), ("subtype",), ("attachment", "type")]
    return "/".join(filter(None, [field_path(record, *keys) for keys in names]))


class _Turns:
    """Works out where turns begin and end, which the log does not say."""

    def __init__(self, header: Header) -> None:
        self.header = header
        self.number = 0
        self.open = False
        self.tools: dict[str | None, str | None] = {}
        self.last_reply: str | None = None
        # Held back, as each block of the final reply has a record of its own with the stop reason,
        # and a Stop hook may still make the turn go on.
        self.ending: Event | None = None

    def flush(self) -> list[Event]:
        ending, self.ending = self.ending, None
        if ending is None:
            return []
        self.open = False
        return [ending]

    def reply(self, line: bytes, record: _Record) -> list[Event]:
        message, time = record.message, record.timestamp
        if record.isApiErrorMessage:
            return self._end(line, record, "failed", _text(message.content))
        if message.model == "<synthetic>":
            return []
        if not self.open and (message.id is None or message.id != self.last_reply):
            self.number += 1
            self.open = True
        self.last_reply = message.id
        turn, effort = self.number, record.effort
        model = self.header.model = record.requestedModel or message.model
        events = []
        for block in _blocks(message.content):
            if block.type == "tool_use":
                tool = self.tools[block.id] = block.name
                text = describe_call(block.input, "command" if tool == "Bash" else None)
                events.append(
                    Event("tool_call", text, turn, time, line, model, effort, tool, block.id)
                )
            elif block.text:
                events.append(Event("assistant", block.text, turn, time, line, model, effort))
        self.ending = None
        if self.open and message.stop_reason in _FINAL_STOP_REASONS and not self.tools:
            self.ending = Event("turn_end", "", turn, time, line, model, effort, status="completed")
        return events

    def input(self, line: bytes, record: _Record) -> list[Event]:
        blocks = _blocks(record.message.content)
        if blocks and blocks[0].type == "tool_result":
            return self._results(line, record, blocks)
        if record.isCompactSummary or (record.isMeta and record.origin is None):
            return []
        text = blocks[0].text if blocks else ""
        # Only what was sent carries these, so a prompt cannot pass for the CLI's own record.
        if not (record.promptSource or record.permissionMode):
            if text.startswith(_INTERRUPT):
                return self._end(line, record, "aborted", "")
            if text.startswith(_LOCAL_COMMAND):
                return []
        events = self.flush()
        self.number += 1
        self.open = True
        self.tools.clear()
        woken = _is_wake_up(record.origin)
        return events + self._sent("notice" if woken else "user", line, record, blocks)

    def steer(self, line: bytes, record: _Record) -> list[Event]:
        assert record.attachment
        queued = record.attachment
        woken = _is_wake_up(queued.origin) or queued.commandMode == "task-notification"
        self.number = self.number or 1
        self.open = True
        return self._sent("notice" if woken else "user", line, record, _blocks(queued.prompt))

    def _sent(self, kind: Kind, line: bytes, record: _Record, blocks: list[_Block]) -> list[Event]:
        """Messages that waited together share a record, with a block each."""
        texts = [block.text for block in blocks if block.type == "text"]
        if len(texts) != 1:
            texts = [text for text in texts if not text.startswith(_ADDED_CONTEXT)] or [""]
        return [Event(kind, text, self.number, record.timestamp, line) for text in texts]

    def _results(self, line: bytes, record: _Record, blocks: list[_Block]) -> list[Event]:
        if not self.number:
            self.number, self.open = 1, True
        failure: Status = "aborted" if record.toolCallEnded == "stopped_during_run" else "failed"
        return [
            Event(
                "tool_result",
                _result_text(block.content),
                self.number,
                record.timestamp,
                line,
                self.header.model,
                None,
                self.tools.pop(block.tool_use_id, None),
                block.tool_use_id,
                failure if block.is_error else "completed",
            )
            for block in blocks
            if block.type == "tool_result"
        ]

    def _end(self, line: bytes, record: _Record, status: Status, text: str) -> list[Event]:
        if self.number and not self.open:
            return []
        self.number = self.number or 1
        self.open, self.ending = False, None
        time, model = record.timestamp, self.header.model
        return [Event("turn_end", text, self.number, time, line, model, status=status)]


def _is_wake_up(origin: _Origin | None) -> bool:
    return origin is not None and origin.kind not in ("human", "coordinator", "peer")


def _blocks(content: str | list[_Block]) -> list[_Block]:
    return [_Block("text", content)] if isinstance(content, str) else content


def _text(content: str | list[_Block]) -> str:
    return "\n".join(block.text for block in _blocks(content))


def _result_text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, [field_path(part, "text") for part in content]))
    return content if isinstance(content, str) else ""
