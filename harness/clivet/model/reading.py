"""Reads a real model's response as it passes: what it cost, and whether it is whole."""

import contextlib
import json
from typing import Any

from clivet.model.wire import Json, Wire

BYTES_PER_TOKEN = 4


class Reading:
    def __init__(self, wire: Wire, *, streamed: bool) -> None:
        self.size = 0
        self.finished = False
        self.failure: str | None = None
        """The error that arrived in place of the rest."""
        self._wire, self._streamed = wire, streamed
        self._usage: dict[str, Any] = {}
        self._unread = bytearray()
        self._data: list[bytes] = []

    @property
    def tokens(self) -> int:
        """What the response says it cost, or 0."""
        return self._wire.tokens(self._usage)

    def feed(self, chunk: bytes) -> None:
        self.size += len(chunk)
        self._unread += chunk
        if not self._streamed or b"\n" not in chunk:
            return
        *lines, rest = bytes(self._unread).split(b"\n")
        self._unread = bytearray(rest)
        for line in lines:
            if line.startswith(b"data:"):
                self._data.append(line.removeprefix(b"data:"))
            elif not line.strip():
                self._take(b"\n".join(self._data))
                self._data.clear()

    def end(self) -> None:
        if self._streamed:
            self.feed(b"\n\n")
        else:
            self._take(bytes(self._unread))

    def _take(self, data: bytes) -> None:
        # An end marker, a page of HTML or a gateway's own JSON says nothing of the response.
        with contextlib.suppress(ValueError, TypeError, AttributeError, LookupError):
            message: Json = json.loads(data)
            if error := message.get("error") or message.get("response", {}).get("error"):
                self.failure = str(
                    error.get("message", error) if isinstance(error, dict) else error
                )
            elif message.get("type") in ("error", "response.failed"):
                self.failure = str(message.get("message", "it gave no reason"))
            self.finished = self.finished or self._wire.finishes(message)
            # A later count replaces an earlier one, but may leave some of them out.
            usage = self._wire.usage(message) or {}
            self._usage |= {name: count for name, count in usage.items() if count}
