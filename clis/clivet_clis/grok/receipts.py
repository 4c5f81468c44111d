"""Matches the messages sent to Grok with the user records in its log. No I/O.

Grok acknowledges an interjection when it queues it and keeps no id for it, so only its text in
`updates.jsonl` shows that it entered the conversation (grok-interject-receipt).
"""

from collections.abc import Iterable, Iterator

from clivet_runtime.clis.transport import Message

_HEAD_CHARACTERS = 2000  # Grok may shorten a long message.


def awaits_answer(history: Iterable[Message], text: str) -> bool:
    """Whether the model's context holds the text after its last reply."""
    found = False
    for record in history:
        if record.get("type") == "assistant":
            found = False
        elif record.get("type") == "user" and "prompt_index" in record:
            found |= any(text.strip() in part.get("text", "") for part in record["content"])
    return found


class Receipts:
    def __init__(self) -> None:
        self._expected: list[tuple[str | None, str]] = []

    @property
    def awaited(self) -> bool:
        """Whether an interjection is still unaccounted for."""
        return any(message for message, _ in self._expected)

    def expect(self, message: str | None, text: str) -> None:
        """A prompt has no id here. It is listed so that its words confirm no interjection."""
        self._expected.append((message, text.strip()))

    def forget(self) -> None:
        self._expected.clear()

    def confirmed_by(self, records: Iterable[Message]) -> Iterator[str]:
        for record in records:
            update = record.get("params", {}).get("update", {})
            if update.get("sessionUpdate") != "user_message_chunk":
                continue
            if update.get("_meta", {}).get("hideFromScrollback"):
                continue
            content = update["content"]
            rest = content.get("_meta", {}).get("displayText") or content.get("text", "")
            for entry in list(self._expected):
                message, text = entry
                if (start := rest.find(text[:_HEAD_CHARACTERS])) >= 0:
                    rest = rest[start + len(text) :]
                    self._expected.remove(entry)
                    if message:
                        yield message
