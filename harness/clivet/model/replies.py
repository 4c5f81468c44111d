"""What the scripted model can answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Say:
    text: str
    headers: Mapping[str, str] = field(default_factory=dict)
    """Added to the HTTP response."""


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
class Fail:
    status: int = 400
    message: str = "The script fails this request."


@dataclass(frozen=True)
class Hold:
    """Keep the request open until the gate is released."""

    gate: str
    then: Reply | None = None
    """By default, what the model would have answered with no rule."""
    streaming: bool = False
    """Send the response's first event before waiting. Codex abandons only an open stream."""


Action = Shell | Read | Write | Mcp | Subagent
Reply = Say | Action | Tool | Verdict | Fail | Hold
