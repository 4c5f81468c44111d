"""What the vendors' wire formats have in common."""

import json
import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any

from clivet.model.replies import Spelled
from clivet.model.request import Entry

Json = Mapping[str, Any]


class Wire(ABC):
    """Reads request bodies and writes responses. It does no I/O."""

    path: str
    closing_events: int
    """How many events follow the last block."""

    @abstractmethod
    def entries(self, body: Json) -> Iterator[Entry]: ...

    @abstractmethod
    def tools(self, body: Json) -> Iterator[str]: ...

    @abstractmethod
    def effort(self, body: Json) -> str | None: ...

    @abstractmethod
    def response(self, reply: Spelled, body: Json) -> Json:
        """The whole response, as a request that is not streamed gets it."""

    @abstractmethod
    def events(self, response: Json) -> Iterator[Json]:
        """The same response as server-sent events."""

    @abstractmethod
    def error_event(self, message: str, response: Json) -> Json:
        """What a vendor sends when it fails in the middle of a response."""

    @abstractmethod
    def finishes(self, message: Json) -> bool:
        """Whether a real model's event or response says that the reply has ended."""

    @abstractmethod
    def usage(self, message: Json) -> Json | None:
        """The counts of tokens in an event or response."""

    @abstractmethod
    def tokens(self, usage: Json) -> int:
        """All the tokens that those counts stand for, cached ones included."""

    @abstractmethod
    def credentials(self, key: str) -> dict[str, str]:
        """The header that carries a key."""

    def stream(self, response: Json) -> list[bytes]:
        return [self.encoded(event) for event in self.events(response)]

    def broken_stream(self, response: Json, reply: Spelled) -> list[bytes]:
        events = list(self.events(response))[: -self.closing_events]
        if reply.cut == "inside":
            deltas = [index for index, event in enumerate(events) if self.is_delta(event)]
            del events[max(deltas, default=0) + 1 :]
        if reply.error is not None:
            events.append(self.error_event(reply.error, response))
        return [self.encoded(event) for event in events]

    def is_delta(self, event: Json) -> bool:
        return "delta" in event

    def encoded(self, event: Json) -> bytes:
        return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()


def fresh_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(12)}"


def texts(content: str | list[Json] | None) -> list[str]:
    """The text in a field that holds either a string or a list of blocks."""
    if isinstance(content, str):
        return [content]
    # Codex passes a message between agents on as "encrypted", just as the model wrote it.
    keys = ("text", "encrypted_content")
    return [block[key] for block in content or () for key in keys if key in block]
