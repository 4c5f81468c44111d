"""Keeps a generated page, or the marked part of a Markdown file, up to date."""

import re
from pathlib import Path

from clivet_reports.errors import ReportError

BEGIN, END = "<!-- clivet:begin -->", "<!-- clivet:end -->"
_MARKER = re.compile(
    rb"^(?:\xef\xbb\xbf)?[ \t]*<!--[ \t]*clivet:(begin|end)[ \t]*-->[ \t]*(?:\r?\n|\Z)",
    re.MULTILINE | re.IGNORECASE,
)


_GENERATED = re.compile(rb"<!-- Written by `clivet report`|\A\{\s*\"format\": \d+,\s*\"clis\"")


def without_report(content: bytes) -> bytes:
    """A file less what `clivet report` wrote in it, which changes with every run."""
    if _GENERATED.search(content[:200]):
        return b""
    markers = list(_MARKER.finditer(content)) if b"clivet:" in content else []
    return content[: markers[0].end()] + content[markers[-1].start() :] if markers[1:] else content


def read_page(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise ReportError(f"{path}: cannot read it: {error.strerror}") from error


def with_line_ends_of(existing: bytes, text: str) -> bytes:
    """A checkout on Windows has CRLF, and is no less up to date for it."""
    crlf = existing.partition(b"\n")[0].endswith(b"\r")
    return (text.replace("\n", "\r\n") if crlf else text).encode("utf-8")


def between_markers(path: Path, existing: bytes, markdown: str) -> bytes:
    """`existing` with `markdown` between its markers. No byte outside them changes."""
    if not existing.strip():
        existing = f"{BEGIN}\n{END}\n".encode()
    markers = list(_MARKER.finditer(existing))
    if [marker[1].lower() for marker in markers] != [b"begin", b"end"]:
        raise ReportError(
            f"{path}: it needs one line {BEGIN} and, below that, one line {END}, "
            "in UTF-8, to show where the report goes"
        )
    body = with_line_ends_of(existing, f"\n{markdown.strip()}\n\n")
    return existing[: markers[0].end()] + body + existing[markers[1].start() :]
