"""A model request, in the same terms for every CLI."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

Kind = Literal["main", "title", "classifier", "reviewer", "compaction", "side"]
Role = Literal["system", "user", "assistant", "tool_call", "tool_result"]

ANSWERED = "The scripted model has answered every prompt up to here."
"""Ends the summary for a compaction, which keeps old prompts but drops the replies to them."""


class Entry(NamedTuple):
    """One piece of the conversation."""

    role: Role
    text: str


class Origin(NamedTuple):
    kind: Kind
    session: str | None
    parent: str | None = None


@dataclass(frozen=True)
class Request:
    cli: str
    kind: Kind
    session: str | None
    """The id of the asking session. A native sub-agent has its own."""
    parent: str | None
    """For a native sub-agent, the session above it, where the CLI names it."""
    model: str
    effort: str | None
    tools: tuple[str, ...]
    entries: tuple[Entry, ...] = field(repr=False)
    news: tuple[Entry, ...] = field(repr=False)
    """All that follows the model's own last reply, or the last abort."""
    workspace: Path = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    body: Mapping[str, Any] = field(repr=False)

    @property
    def text(self) -> str:
        """The whole conversation, instructions included."""
        return joined(self.entries)


def joined(entries: tuple[Entry, ...]) -> str:
    return "\n".join(entry.text for entry in entries)


def since_last_reply(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    for index in reversed(range(len(entries))):
        if entries[index].role in ("assistant", "tool_call"):
            return entries[index + 1 :]
    return since_notice(tuple(entry for entry in entries if entry.role != "system"), ANSWERED)


def since_notice(entries: tuple[Entry, ...], notice: str) -> tuple[Entry, ...]:
    """What follows the last mention of a notice. The next prompt can share an entry with it."""
    for index in reversed(range(len(entries))):
        role, text = entries[index]
        if role == "user" and notice in text:
            return (Entry(role, text.rpartition(notice)[2]), *entries[index + 1 :])
    return entries
