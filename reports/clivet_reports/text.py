"""Makes text from a session fit to keep in a record and to print."""

import re

_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_VOLATILE = (
    (re.compile(r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"), "<id>"),
    (re.compile(r"\b\d{4}-\d\d-\d\dT[\d:.-]+Z?"), "<time>"),
    (re.compile(r"\btok-[0-9a-f]+\b"), "<token>"),
    (
        re.compile(
            r"\b(?:(?<=ID: )[0-9a-f]+|(?<=ID )\d+|(?<=pid )\d+|[0-9a-f]{12,}|[a-z]+_[0-9a-f]{8,})\b"
        ),
        "<id>",
    ),
    (re.compile(r"\b\d+\.\d+ ?(seconds|s|ms)\b"), "<time>"),
    (re.compile(r"(?<=127\.0\.0\.1:)\d+"), "<port>"),
)


def well_formed(text: str) -> str:
    """Replaces lone surrogates, which a CLI can log but UTF-8 cannot hold."""
    return _SURROGATE.sub("\ufffd", text)


def printable(text: str) -> str:
    """One line that cannot move a terminal's cursor or turn the text around it backwards."""
    return _CONTROL.sub("\ufffd", " ".join(text.split()))


def normalise(text: str, limit: int = 200) -> str:
    """Clipped, with what varies by run replaced by a name. Whitespace may be the finding."""
    text = well_formed(text[: limit * 8])
    for pattern, name in _VOLATILE:
        text = pattern.sub(name, text)
    return text if len(text) <= limit else text[: limit - 1] + "…"
