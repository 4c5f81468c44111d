"""The words that dispatch adds to a message or to the system prompt."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any
lazy import html

from clivet_runtime.clis.attachments import Attachment

_COMMAND = re.compile(r"[\s\ufeff]*[/!]")


def as_text(text: str) -> str:
    """Keep a CLI from taking a message for one of its own commands (slash-command-runs)."""
    return f"The message reads:\n\n{text}" if _COMMAND.match(text) else text


def with_documents(text: str, documents: Iterable[Attachment]) -> str:
    quoted = (f'<file name="{html.escape(d.name)}">\n{d.text}\n</file>' for d in documents)
    return "\n\n".join([text, *quoted])


def for_fork(instructions: str, text: str) -> str:
    """A copied session keeps its origin's system prompt, so ours goes with the first message."""
    ours = f"These replace any that you were given for an earlier task.\n{instructions}"
    return f"<instructions>\n{ours}\n</instructions>\n\n{text}"


def opening(instructions: str, text: str) -> str:
    """For an agent that takes no system prompt."""
    return f"<instructions>\n{instructions}\n</instructions>\n\n{text}"


def for_denial(call: str, reason: str) -> str:
    return f"Your request for permission was denied ({call[:200]}). The reason: {reason}"


def asking_for(schema: Mapping[str, Any]) -> str:
    return (
        "Each final answer must be one JSON value that is valid against this JSON Schema, with no "
        f"other text and no code fence:\n{json.dumps(schema, ensure_ascii=False)}"
    )
