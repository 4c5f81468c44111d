"""Turns text and key names into what a terminal sends. Does no I/O."""

import re
from collections.abc import Iterator
from string import ascii_lowercase
from typing import NamedTuple

from clivet.errors import UsageError

ENTER, ESC, CTRL_C, UP, DOWN = "\r", "\x1b", "\x03", "\x1b[A", "\x1b[B"
NAMED = {
    "enter": ENTER,
    "esc": ESC,
    "tab": "\t",
    "shift-tab": "\x1b[Z",
    "space": " ",
    "backspace": "\x7f",
    "up": UP,
    "down": DOWN,
    "right": "\x1b[C",
    "left": "\x1b[D",
    **{f"ctrl-{letter}": chr(code) for code, letter in enumerate(ascii_lowercase, 1)},
}

CHUNK_BYTES = 96
CHUNK_PAUSE = 0.01
LONGEST_PROMPT = 100_000
_UNTYPABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


class Stroke(NamedTuple):
    """One write, and the seconds to pause once it has been echoed."""

    text: str
    pause: float = 0


def key(name: str) -> str:
    """A named key, such as `esc` or `Ctrl+C`. Any other text stands for itself."""
    return NAMED.get(name.lower().replace("+", "-"), name)


def typable(text: str) -> str:
    """The prompt with its surrogate pairs joined. Refuses what a CLI would not take as text."""
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")
    if not text.strip():
        raise UsageError("the prompt is blank")
    if len(text) > LONGEST_PROMPT:
        raise UsageError(f"a typed prompt is limited to {LONGEST_PROMPT:,} characters")
    if found := _UNTYPABLE.search(text):
        raise UsageError(
            f"the prompt holds {found[0]!a}, which cannot be typed as text; use `keys`"
        )
    if text.lstrip()[0] in "/!":
        raise UsageError("a CLI runs a prompt that starts with / or ! as a command; use `keys`")
    return text


def paste(text: str) -> str:
    return f"\x1b[200~{text}\x1b[201~"


def ending_plainly(text: str) -> str:
    """For a CLI where a backslash and Enter make a line break."""
    return f"{text} " if text.endswith("\\") else text


def chunks(text: str, limit: int = CHUNK_BYTES) -> Iterator[str]:
    """Pieces of at most `limit` bytes of UTF-8, cut only between characters."""
    start = 0
    while start < len(text):
        piece = text[start : start + limit].encode()[:limit].decode(errors="ignore")
        yield piece
        start += len(piece)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def paced(text: str) -> list[Stroke]:
    """Type as a quick person would. A typed CR would submit, and a typed tab would complete."""
    plain = unix_lines(text).replace("\t", "    ")
    return [Stroke(piece, CHUNK_PAUSE) for piece in chunks(plain)]
