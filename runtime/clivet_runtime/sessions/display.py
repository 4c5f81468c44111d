"""Sessions, events, goals and verdicts as text for a terminal."""

import time
from collections.abc import Sequence

from clivet_runtime.clis.events import Event
from clivet_runtime.clis.logs import Goal
from clivet_runtime.sessions.catalogue import Row
from clivet_runtime.sessions.liveness import Liveness
from clivet_runtime.sessions.session import Session, Transcript
from clivet_runtime.text import count, one_line

_NAME_WIDTH = 40


def rows(listed: list[Row]) -> str:
    return table(
        ["NAME", "CLI", "ID", "AGE", "SIZE", "MODEL", "DIRECTORY", "MARKERS"],
        [
            [
                one_line(row.name or (f"“{row.prompt}”" if row.prompt else ""), _NAME_WIDTH),
                row.cli,
                row.id,
                span(time.time() - row.updated),
                "" if row.size is None else size(row.size),
                row.model or "",
                row.directory or "",
                ", ".join(row.markers),
            ]
            for row in listed
        ],
    )


def goals(listed: list[Goal]) -> str:
    return table(
        ["SESSION", "STATUS", "AGE", "TOKENS", "OBJECTIVE"],
        [
            [
                goal.session,
                goal.status,
                span(time.time() - goal.updated),
                " of ".join(
                    f"{n:,}" for n in (goal.tokens_used, goal.token_budget) if n is not None
                ),
                goal.objective,
            ]
            for goal in listed
        ],
    )


def verdicts(judged: list[Liveness]) -> str:
    return table(
        ["SESSION", "STATE", "QUIET", "HELD BY", "REASON"],
        [
            [
                verdict.label,
                verdict.state,
                span(verdict.signs.quiet_seconds) if verdict.signs else "",
                ", ".join(map(str, verdict.signs.holders)) if verdict.signs else "",
                verdict.reason,
            ]
            for verdict in judged
        ],
    )


def heading(session: Session, summary: Transcript, last: Event | None) -> str:
    header = summary.header
    facts = {
        "session": f"{session.cli}:{session.id}",
        "log": f"{session.path} ({size(session.size())})",
        "directory": header.directory,
        "version": header.version,
        "provider": header.provider,
        "model": header.model,
        "parent": header.parent,
        "forked from": header.forked_from,
        "sub-agents": ", ".join(child.id for child in session.children()),
        "last event": last and f"{last.kind} at {last.time or 'an unknown time'}",
    }
    return "".join(f"{name + ':':<13}{one_line(v, 1000)}\n" for name, v in facts.items() if v)


def event(shown: Event, max_chars: int | None) -> str:
    """Every line of the text is indented, so that none can pass for an event of its own."""
    label = " ".join(filter(None, [shown.kind, shown.tool, shown.status]))
    text = clip(shown.text, max_chars).rstrip()
    first = one_line(f"{shown.time or ''} {label}")
    return "\n    ".join([first, *text.splitlines()])


def clip(text: str, max_chars: int | None) -> str:
    if max_chars is None or len(text) <= max_chars:
        return text
    return f"{text[:max_chars]}… ({count(len(text) - max_chars, 'more character')})"


def table(titles: Sequence[str], body: Sequence[Sequence[str]]) -> str:
    cells = [list(titles), *([one_line(cell) or "-" for cell in row] for row in body)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in cells)


def span(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= length:
            return f"{seconds // length:.0f}{unit}"
    return f"{max(0, int(seconds))}s"


def size(number: int) -> str:
    for unit, length in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if number >= length:
            return f"{number / length:.1f} {unit}"
    return f"{number} B"
