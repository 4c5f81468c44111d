"""What the scripted model can answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Say:
    text: str
    headers: Mapping[str, str] = field(default_factory=dict)
    """Added to the HTTP response."""
    phase: Literal["commentary", "final_answer"] | None = None
    """Only the Responses format has phases."""


@dataclass(frozen=True)
class Think:
    text: str


@dataclass(frozen=True)
class Shell:
    command: str
    background: bool = False
    arguments: Mapping[str, Any] = field(default_factory=dict)
    """Further arguments for the CLI's own shell tool."""


@dataclass(frozen=True)
class Read:
    path: str


@dataclass(frozen=True)
class Write:
    path: str
    content: str


@dataclass(frozen=True)
class Mcp:
    server: str
    tool: str
    arguments: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Subagent:
    prompt: str
    background: bool = False
    """Codex has no foreground sub-agents, and ignores this."""
    model: str | None = None
    effort: str | None = None
    agent: str | None = None
    """The name of a custom agent."""


@dataclass(frozen=True)
class Tool:
    """A call by the CLI's own name. Text in place of arguments makes it a free-form call."""

    name: str
    arguments: Mapping[str, Any] | str = field(default_factory=dict)
    namespace: str | None = None
    say: str = ""
    """Text that precedes the call in the same response."""
    flagged: bool | None = False
    """Whether the safety check in the Messages format refuses the call. None gives no verdict."""


@dataclass(frozen=True)
class Verdict:
    """A reviewer's or classifier's decision, in the form that the CLI expects."""

    allow: bool
    reason: str = "The script says so."


@dataclass(frozen=True)
class Usage:
    input: int = 10
    """Without what was read from the cache."""
    output: int = 5
    cached: int = 0


@dataclass(frozen=True)
class Response[B = Block]:
    """Several blocks in one reply. Calls among them are parallel calls."""

    blocks: Sequence[B] = ()
    stop: str | None = None
    """`max_tokens` and `refusal` are put in each format's terms. Any other is sent as it is."""
    usage: Usage = Usage()
    model: str | None = None
    """The model that says it answered. By default, the one that was asked."""
    category: str | None = None
    """Of a refusal."""
    headers: Mapping[str, str] = field(default_factory=dict)
    cut: Literal["inside", "after"] | None = None
    """The stream breaks off, inside the last block or after it."""
    error: str | None = None
    """The stream breaks off with this error event, in place of a dropped connection."""


@dataclass(frozen=True)
class Fail:
    status: int = 400
    message: str = "The script fails this request."
    body: Mapping[str, Any] | str | None = None
    """Sent in place of the usual error around `message`."""
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Hold:
    """Keep the request open until the gate is released."""

    gate: str
    then: Reply | None = None
    """By default, what the model would have answered with no rule."""
    streaming: bool = False
    """Send the response's first event before waiting. Codex abandons only an open stream."""


Action = Shell | Read | Write | Mcp | Subagent
Block = Say | Think | Action | Tool | Verdict
Reply = Block | Response | Fail | Hold
type Spelled = Response[Say | Think | Tool]
"""A response whose calls have the CLI's own names."""
