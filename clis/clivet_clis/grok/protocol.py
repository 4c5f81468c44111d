"""The envelope of the Agent Client Protocol, as Grok speaks it."""

from collections.abc import Iterable

from clivet_runtime.clis.attachments import Attachment
from clivet_runtime.clis.transport import Message

INTRODUCTION: Message = {"protocolVersion": 1, "clientCapabilities": {}}

WHOLE_BYTES = 16_000
"""Grok cuts a message somewhere above this size, which varies with the version."""


def interjections(text: str) -> list[str]:
    """A prompt can ask to be kept whole, but an interjection cannot (grok-cuts-interjection)."""
    if len(text.encode()) <= WHOLE_BYTES:
        return [text]
    size = WHOLE_BYTES if text.isascii() else WHOLE_BYTES // 4
    parts = [text[start : start + size] for start in range(0, len(text), size)]
    return [f"(Part {n} of {len(parts)} of one message)\n{part}" for n, part in enumerate(parts, 1)]


def prompt(session: str, text: str, meta: Message, images: Iterable[Attachment] = ()) -> Message:
    return {"sessionId": session, "prompt": content(text, images), "_meta": meta}


def content(text: str, images: Iterable[Attachment]) -> list[Message]:
    blocks = ({"type": "image", "mimeType": i.media_type, "data": i.base64} for i in images)
    return [{"type": "text", "text": text}, *blocks]


def kind_of(message: Message) -> str:
    """The kind of a session update, such as `turn_completed`, or else the method."""
    match message:
        case {"params": {"update": {"sessionUpdate": str(kind)}}}:
            return kind
    return str(message.get("method", "unparsed"))
