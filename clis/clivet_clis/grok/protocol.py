"""What Grok adds to the messages of the Agent Client Protocol."""

from collections.abc import Iterable

from clivet_runtime.agents.acp.protocol import content
from clivet_runtime.clis.attachments import Attachment
from clivet_runtime.clis.transport import Message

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
