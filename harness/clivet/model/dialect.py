"""What the model must know of a CLI to understand and answer it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from clivet.model.replies import Action, Say, Tool
from clivet.model.request import ANSWERED, Entry, Origin, Request
from clivet.model.wire import Wire
lazy from clivet_runtime.clis.events import Event

# Grok refuses a short summary, and Claude Code asks again for one that is not in tags.
_SUMMARY = "This is the scripted model's summary, and it repeats nothing of the conversation. " * 10


class Dialect(ABC):
    """How the CLI labels its model requests, and what it calls its tools."""

    wire: Wire
    models: tuple[str, str]
    """Two of the pinned version's model ids. The lab's sessions start on the first."""
    shell_tool: str
    search_tool: str
    """Where a request offers this tool, MCP tools can be behind it and out of the list."""
    script_tool: str | None = None
    """A tool whose script calls the others. It can hide MCP tools too."""
    key_variable: str
    vendor_url: str
    request_tokens: int = 15_000
    """About how long a request is, which is mostly instructions and tools."""

    @abstractmethod
    def classify(self, headers: Mapping[str, str], body: Mapping[str, Any]) -> Origin | None:
        """Who is asking, and for what. Header names are in lower case."""

    @abstractmethod
    def since_abort(self, entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
        """Drop what belongs to a turn that was interrupted before the model replied."""

    @abstractmethod
    def tool(self, action: Action, request: Request) -> Tool:
        """The CLI's own tool call for an action."""

    @abstractmethod
    def verdict(self, allow: bool, reason: str, request: Request) -> Say:
        """The answer to a reviewer or classifier."""

    def entries(self, body: Mapping[str, Any]) -> Iterator[Entry]:
        return self.wire.entries(body)

    def unfinished(self, request: Request) -> Tool | None:
        """The call that carries on the model's last action, before any rule is asked."""
        return None

    def without_scripts(self, events: Sequence[Event]) -> Sequence[Event]:
        """A log's events, with each call in them once."""
        return events

    def named_call(self, call: Tool, request: Request) -> Tool:
        """A call that a rule gives by the CLI's own name, in the form that this model needs."""
        return call

    def tools(self, body: Mapping[str, Any]) -> Iterator[str]:
        """The names of the tools that a request offers."""
        return self.wire.tools(body)

    def side_reply(self, request: Request) -> Say:
        """The answer to a request that is no part of the conversation."""
        return Say('{"title": "Scripted session"}' if request.kind == "title" else "Done.")

    def summary(self, request: Request) -> Say:
        """The answer to a request to compact the conversation."""
        return Say(
            f"<summary>\n{_SUMMARY}{'' if self.owes_reply(request) else ANSWERED}\n</summary>"
        )

    def owes_reply(self, request: Request) -> bool:
        """Whether the CLI will put a prompt that has no reply yet before this summary."""
        return False

    def resource(self, path: str, models: Sequence[str]) -> Mapping[str, Any] | None:
        """The body for a path other than the wire format's own, if the CLI needs one."""
        return None
