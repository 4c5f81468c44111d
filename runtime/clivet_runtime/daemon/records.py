"""What the store holds. Each class is a table, and each field a column."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from clivet_runtime import replies
from clivet_runtime.render import label
from clivet_runtime.replies import State, Tier


class Usage(NamedTuple):
    """See `replies.Usage`."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    unpriced_tokens: int = 0
    cost_usd: float | None = None

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens

    def plus(self, more: Usage) -> Usage:
        costs = [each.cost_usd for each in (self, more) if each.cost_usd is not None]
        return Usage(
            self.input_tokens + more.input_tokens,
            self.output_tokens + more.output_tokens,
            self.cached_tokens + more.cached_tokens,
            max(0, self.unpriced_tokens + more.unpriced_tokens),
            round(sum(costs), 10) if costs else None,
        )

    def view(self) -> replies.Usage:
        return {
            "input_tokens": self.input_tokens,
            "output_tokens": self.output_tokens,
            "cached_tokens": self.cached_tokens,
            "total_tokens": self.total,
            "cost_usd": self.cost_usd,
            "unpriced_tokens": self.unpriced_tokens,
        }


NO_USAGE = Usage()


@dataclass(slots=True)
class Task:
    id: str
    agent: str
    owner: str  # The caller that spawned it.
    tier: Tier
    cwd: str
    created: float
    updated: float
    name: str | None = None
    parent: str | None = None
    state: State = "queued"
    working: bool = False  # Unlike the state, this also covers background work after a turn.
    stalled: bool = False
    detached: bool = False
    sandbox: bool = False
    timeout: float | None = None
    asked_model: str | None = None
    asked_effort: str | None = None
    model: str | None = None
    effort: str | None = None
    session: str | None = None
    heard: bool = False  # Its model has read a message, so the session holds something.
    log_home: str | None = None
    mark: str | None = None  # The session's log as dispatch left it, to notice another writer.
    turn: int = 0
    turn_started: float | None = None
    tool_count: int = 0
    last_tool: str | None = None
    background: int = 0
    error: str | None = None
    max_tokens: int | None = None
    usage: Usage = NO_USAGE  # Its descendants' too, so it outlasts their records.
    turn_usage: Usage = NO_USAGE

    @property
    def label(self) -> str:
        return label(self.id, self.name)

    @property
    def over_budget(self) -> bool:
        return self.max_tokens is not None and self.usage.total >= self.max_tokens


class Setup(NamedTuple):
    """What else the caller asked of a task's CLI. Every start passes it on."""

    instructions: str | None = None
    schema: dict[str, Any] | None = None
    flags: Sequence[str] = ()
    fork: str | None = None


class Event(NamedTuple):
    seq: int
    task: str
    at: float
    kind: str
    data: dict[str, Any]


class Input(NamedTuple):
    """A message that the model has not provably read."""

    id: int
    start: str  # Of its text, which can be long.
    wakes: bool  # False for a sibling's note, which never opens a turn.


class Question(NamedTuple):
    id: str
    task: str
    text: str
    answer: str | None


class Request(NamedTuple):
    id: str
    task: str
    approver: str
    native: str  # The driver's name for it.
    summary: str
    outcome: str | None  # None while it is open.


class Result(NamedTuple):
    seq: int  # Of the event that holds its text.
    given: bool
