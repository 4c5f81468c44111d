"""What a driver tells its owner, in the order in which it happened."""

from dataclasses import dataclass
from typing import Literal

TurnStatus = Literal["completed", "aborted", "failed"]


@dataclass(frozen=True, slots=True)
class SessionOpened:
    """The CLI has a session that a later launch can resume. Comes before the first turn."""

    session: str


@dataclass(frozen=True, slots=True)
class ModelChosen:
    """The model and effort really in use. Comes again whenever either changes."""

    model: str | None
    effort: str | None


@dataclass(frozen=True, slots=True)
class TurnStarted:
    """A turn began, on a message or by the agent's own doing. Turns never overlap."""


@dataclass(frozen=True, slots=True)
class Text:
    """One whole message from the agent."""

    text: str


@dataclass(frozen=True, slots=True)
class Activity:
    """A sign of life with nothing to show: thinking, streaming, a built-in sub-agent at work."""


@dataclass(frozen=True, slots=True)
class ToolStarted:
    """The CLI has registered a tool call. `detail` is its command, its path or its arguments."""

    call: str
    name: str
    detail: str


@dataclass(frozen=True, slots=True)
class ToolEnded:
    call: str
    failed: bool


@dataclass(frozen=True, slots=True)
class MessageRead:
    """The message is in the conversation for good, so it must not be sent again."""

    message: str


@dataclass(frozen=True, slots=True)
class MessageRefused:
    """The CLI took the message, but one of the user's hooks kept it from the model."""

    message: str
    reason: str


@dataclass(frozen=True, slots=True)
class ApprovalAsked:
    """The CLI waits for `Driver.decide`. `detail` is all that the approver needs to see."""

    request: str
    tool: str
    detail: str


@dataclass(frozen=True, slots=True)
class ApprovalWithdrawn:
    request: str


@dataclass(frozen=True, slots=True)
class Blocked:
    """The tier or the CLI refused a call without asking anyone."""

    tool: str
    detail: str
    reason: str


@dataclass(frozen=True, slots=True)
class Background:
    """Descriptions of all the work that is now running outside the turn."""

    work: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Notice:
    """Something for the task's log, such as a retry or an MCP server that did not load."""

    text: str


@dataclass(frozen=True, slots=True)
class Usage:
    """What was spent since the last `Usage`, built-in sub-agents included. Add them up.

    One comes for each response of the model, so a budget can stop a turn part-way.
    """

    input_tokens: int = 0
    """All that the model read, from a cache or not."""
    output_tokens: int = 0
    """Thinking included."""
    cached_tokens: int = 0
    """The part of `input_tokens` that was read from a cache."""
    cost_usd: float | None = None
    """Only where the CLI gives one, which may be as the turn ends."""


@dataclass(frozen=True, slots=True)
class TurnEnded:
    """`text` is the agent's answer; `error` says why a turn failed."""

    status: TurnStatus
    text: str
    model: str | None
    effort: str | None
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Idle:
    """No turn runs, none is due and there is no background work, so the process can go.

    A message that is neither read nor refused by now will not be read unless it is sent again.
    """


@dataclass(frozen=True, slots=True)
class Unknown:
    """The CLI sent a kind of message that the driver does not know. Reported once per kind."""

    kind: str


Signal = (
    SessionOpened
    | ModelChosen
    | TurnStarted
    | Text
    | Activity
    | ToolStarted
    | ToolEnded
    | MessageRead
    | MessageRefused
    | ApprovalAsked
    | ApprovalWithdrawn
    | Blocked
    | Background
    | Notice
    | Usage
    | TurnEnded
    | Idle
    | Unknown
)
