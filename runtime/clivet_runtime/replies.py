"""What the daemon answers. These are plain JSON objects, and `--json` prints them as they are."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, NotRequired, TypedDict

Tier = Literal["read", "work", "full"]
State = Literal["queued", "running", "idle", "waiting", "failed", "interrupted", "cancelled"]


class Options(TypedDict, total=False):
    """The keywords of `Client.spawn` and `Client.run`, named as the command's options are."""

    tier: str | None
    model: str | None
    effort: str | None
    cwd: str | PathLike[str] | None
    name: str | None
    timeout: float | None  # Seconds.
    sandbox: bool
    max_tokens: int | None
    instructions: str | None
    schema: Mapping[str, Any] | str | None  # A JSON Schema, or its text.
    attach: Sequence[str | PathLike[str]]
    flags: Sequence[str]  # Arguments for the CLI itself.
    fork: str | None


class ToolCall(TypedDict):
    id: str
    name: str
    summary: str


class Request(TypedDict):
    """An approval request that nobody has decided yet."""

    id: str
    task: str
    approver: str
    summary: str


class Question(TypedDict):
    id: str
    task: str
    text: str
    answer: str | None


class Usage(TypedDict):
    """What a task and all below it have spent."""

    input_tokens: int
    output_tokens: int
    cached_tokens: int  # The part of `input_tokens` that came from a cache.
    total_tokens: int
    cost_usd: float | None  # None unless a CLI gave one.
    unpriced_tokens: int  # The part of `total_tokens` that the cost leaves out.


class Status(TypedDict):
    id: str
    name: str | None
    agent: str
    owner: str  # The caller that spawned it, and receives its events.
    parent: str | None
    tier: Tier
    state: State
    stalled: bool
    detached: bool
    sandbox: bool
    cwd: str
    session: str | None  # The CLI's own session id.
    model: str | None
    effort: str | None
    created: float
    updated: float
    turn: int
    turn_started: float | None
    tool_count: int  # In the current or last turn.
    last_tool: str | None  # A summary, on one line.
    notice: str | None  # What its CLI has reported, if it works and has done nothing since.
    error: str | None  # Why it failed or was interrupted.
    usage: Usage
    turn_usage: Usage  # In the current or last turn.
    max_tokens: int | None
    working: bool  # It is queued, in a turn or running background work.
    process: bool  # Some process of it is alive, if only to be stopped.
    stderr: str  # The end of what its live process has written there.
    background: int  # Commands and sub-agents that the CLI is running outside a turn.
    running_tools: list[ToolCall]
    children: list[str]  # Ids, oldest first.
    requests: list[Request]
    questions: list[Question]  # Open ones only.


class Listing(TypedDict):
    tasks: list[Status]
    more: bool  # Older, stopped tasks are left out.


class Spawned(TypedDict):
    id: str
    name: str | None
    agent: str
    tier: Tier
    cwd: str
    delivery: str  # How results will reach this caller.
    limits: str | None  # What the tier cannot do on this CLI.
    left_out: str | None  # The settings of an untrusted checkout that the task goes without.


class Sent(TypedDict):
    id: str
    joined: bool  # It went into the running turn, and did not open a new one.
    queued: NotRequired[bool]  # The agent has no steering, so it waits for the running turn's end.
    tier: Tier
    delivery: str


class News(TypedDict):
    """A reminder that something is waiting. It holds none of the agent's own text."""

    seq: int
    task: str
    kind: str
    line: str


class Pending(TypedDict):
    news: list[News]
    unread: int  # All unread news, listed or not.
    running: int
    working: list[Status]
    questions: list[Question]


class Item(TypedDict):
    """One event as it is handed over. `text` is the form that a model reads."""

    seq: int
    task: str
    kind: str
    text: str
    data: dict[str, Any]  # Its `text` is whole.
    cut: list[str]  # "text" if that is shortened, and "data" if the whole text's file is gone.


class Batch(TypedDict):
    mark: str
    items: list[Item]
    left: int  # Items that did not fit in this reply.
    text: str
    working: list[Status]
    questions: list[Question]


class Result(TypedDict):
    seq: int
    task: str
    turn: int
    status: str
    path: str  # The file that holds the whole text.
    body: str | None  # The whole text, or None if it has been handed over already.
    text: str  # The form that a model reads.
    cut: list[str]  # "text" if that is shortened, and "body" if the file is gone.
    cause: str | None  # Why the turn failed.
    usage: Usage


class Outcome(TypedDict):
    """How a `run` ended."""

    id: str
    status: Literal["completed", "failed", "interrupted", "cancelled"]
    body: str  # The answer, or as much as there was of one.
    value: Any  # With a schema, the answer as it is parsed. None on a failure.
    cause: str | None  # Why it did not complete.
    usage: Usage
    notices: list[str]  # What was denied, left out or left running.


class LogEntry(TypedDict):
    seq: int
    task: str
    at: float
    kind: str
    data: dict[str, Any]
    cut: list[str]  # The fields of `data` that hold only part of their text.


class Cancelled(TypedDict):
    id: str
    stopped: list[str]  # The tasks that were still working.
    done: bool  # False while processes are still being stopped.


class Detached(TypedDict):
    id: str
    cwd: str
    command: str


class Asked(TypedDict):
    id: str
    task: str
    route: str  # How the answer will arrive.


class Told(TypedDict):
    id: str
    now: bool  # The sibling is running and got it at once.


class Decided(TypedDict):
    id: str
    task: str
    allowed: bool


class Model(TypedDict):
    id: str
    aliases: list[str]
    efforts: list[str]
    default_effort: str | None
    default: bool


class DaemonStatus(TypedDict):
    version: str
    pid: int
    running: int
