"""What every CLI's log is turned into."""

import json
from datetime import UTC, datetime
from typing import Any, Literal, get_args

import msgspec

from clivet_runtime.errors import DispatchError

Kind = Literal["user", "assistant", "tool_call", "tool_result", "notice", "turn_end"]
Status = Literal["completed", "aborted", "failed"]
Part = Literal["commentary", "retracted", "continuation"]
"""What an agent's text is, if not a reply of its own: words on the way to an answer, a try that
was withdrawn, or the rest of the text before it."""
KINDS: tuple[Kind, ...] = get_args(Kind)
_LAST_STAMP = 2**44


class LogError(DispatchError):
    """A session, its log or its database is missing or cannot be understood."""


class Event(msgspec.Struct, gc=False):
    """One thing that happened in a conversation.

    `text` is always valid Unicode. For a tool call it is the shell command, or else the arguments
    as `name=value` with strings unquoted. For a failed turn it is the error.
    """

    kind: Kind
    text: str
    turn: int = 0
    """From 1. A message taken mid-turn shares its turn's number. A tail counts from its window."""
    stamp: str | int | None = None
    """The time as the log gives it: ISO 8601, or milliseconds since 1970."""
    record: bytes = b"{}"
    """The log line that the event came from."""
    model: str | None = None
    effort: str | None = None
    tool: str | None = None
    """The CLI's own name for it, on calls and results. MCP tools are `mcp__SERVER__TOOL`."""
    call: str | None = None
    """The id that pairs a tool call with its result."""
    status: Status | None = None
    """How a turn or a tool call ended, where the log says."""
    part: Part | None = None

    @property
    def time(self) -> str | None:
        """When it was logged, as ISO 8601 in UTC."""
        if not isinstance(self.stamp, int):
            return self.stamp
        if not 0 <= self.stamp < _LAST_STAMP:
            return None
        moment = datetime.fromtimestamp(self.stamp / 1000, UTC)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    @property
    def raw(self) -> dict[str, Any]:
        """The whole record, decoded on demand."""
        fields: dict[str, Any] = json.loads(self.record.decode("utf-8", "replace"))
        return fields

    def as_dict(self) -> dict[str, Any]:
        """The fields that are set, without the record."""
        fields = msgspec.structs.asdict(self)
        fields |= {"record": None, "stamp": None, "time": self.time}
        return {name: value for name, value in fields.items() if value is not None}


class Header(msgspec.Struct, gc=False):
    """What a log says about its session. A field is None where the CLI does not record it."""

    id: str | None = None
    directory: str | None = None
    version: str | None = None
    provider: str | None = None
    model: str | None = None
    parent: str | None = None
    """The session whose native sub-agent this one is."""
    forked_from: str | None = None


class Damage(msgspec.Struct):
    """Counts of the records that could not be read as they stood."""

    undecodable: int = 0
    """Torn, not JSON, or of a known type with fields of an unexpected form."""
    oversized: int = 0
    unfinished: int = 0
    """A last line that is still being written, or whose writer died."""
    missing: int = 0
    """Files of the session that are gone or cut short."""
    inflated: int = 0
    """Compressed files that were read only up to the limit on what they may unpack to."""
    unknown: dict[str, int] = {}
    """Well-formed records of a type that the reader has not met, by type."""

    @property
    def whole(self) -> bool:
        """Whether an event that was not found can be taken to be absent."""
        lost = (self.undecodable, self.oversized, self.unfinished, self.missing, self.inflated)
        return not any(lost)

    def __str__(self) -> str:
        counts = {
            "undecodable record": self.undecodable,
            "oversized record": self.oversized,
            "unfinished last line": self.unfinished,
            "missing or cut file": self.missing,
            "too highly compressed file": self.inflated,
            "unknown record": sum(self.unknown.values()),
        }
        text = ", ".join(f"{n} {what}{'s' * (n > 1)}" for what, n in counts.items() if n)
        return f"{text} ({', '.join(sorted(self.unknown))})" if self.unknown else text
