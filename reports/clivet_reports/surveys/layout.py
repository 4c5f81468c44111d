"""Fits findings into a number of lines, and gives each line to what is most likely to matter."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from clivet_reports.surveys.changes import Gap, situation_of
from clivet_reports.surveys.findings import Comparison, Finding, Item, Rank
from clivet_reports.text import printable

MOST_LINES = 80
WIDTH = 150
HEADINGS: dict[Rank, str] = {"breakage": "Likely breakage", "changed": "Changed", "new": "New"}

_FRAME_LINES = 6  # The first line, the headings and the last two.
_MOST_GAPS = 3
_BY_SITUATION = ("ending", "call", "hook", "context", "model", "cache", "header", "body", "server")
"""Here the situation is half of the news, so items from different ones share no line."""
_LEAST_WORTH = 7
_DECAY = 0.82
"""Each further line of a finding is worth this much of the one before."""


@dataclass
class Entry:
    """A finding as it is shown."""

    finding: Finding
    title: str
    lines: list[str]


@dataclass
class Page:
    comparison: Comparison
    sections: list[tuple[str, list[Entry]]]
    gaps: list[str]
    left_out: int
    """How many findings are not shown at all."""

    @property
    def summary(self) -> str:
        found = self.comparison
        likely = sum(finding.rank == "breakage" for finding in found.findings)
        count = f"{len(found.findings)} finding{'s' * (len(found.findings) != 1)}"
        outcome = f"{count} ({likely} likely breakage)" if found.findings else "no differences"
        return f"{outcome} in {found.compared} situation{'s' * (found.compared != 1)}"

    @property
    def command(self) -> str:
        found = self.comparison
        return f"clivet diff {found.cli} {found.before} {found.after}"


def lay_out(comparison: Comparison, most_lines: int | None = MOST_LINES) -> Page:
    """With no limit, nothing is left out or cut short."""
    gaps = _gap_lines(comparison.gaps)
    if most_lines is None:
        entries = [Entry(f, f.title, list(_whole(f))) for f in comparison.findings]
    else:
        if len(gaps) > _MOST_GAPS:
            gaps[_MOST_GAPS - 1 :] = ["; ".join(gaps[_MOST_GAPS - 1 :])]
        gaps = [_clipped(gap, WIDTH - 14) for gap in gaps]
        entries = _fitted(comparison.findings, most_lines - _FRAME_LINES - len(gaps))
    sections = [
        (heading, own)
        for rank, heading in HEADINGS.items()
        if (own := [entry for entry in entries if entry.finding.rank == rank])
    ]
    return Page(comparison, sections, gaps, len(comparison.findings) - len(entries))


def _fitted(findings: Sequence[Finding], room: int) -> list[Entry]:
    rows = [list(_rows(finding)) for finding in findings]
    for finding, own in zip(findings, rows, strict=True):
        if finding.mentions:
            own.insert(1, (_clipped(f"in your source: {', '.join(finding.mentions)}", WIDTH), 0))
    shown = [0] * len(findings)
    offers = [(-(f.weight + 100.0 * bool(f.mentions)), n) for n, f in enumerate(findings)]
    heapq.heapify(offers)
    while offers and room > 0:
        worth, number = heapq.heappop(offers)
        shown[number] += 1
        room -= 1
        if shown[number] < len(rows[number]) and -worth > _LEAST_WORTH:
            heapq.heappush(offers, (max(worth, -100) * _DECAY, number))
    entries = []
    for finding, own, count in zip(findings, rows, shown, strict=True):
        if count:
            lines = [text for text, _ in own[:count]]
            if rest := sum(items for _, items in own[count:]):
                lines[-1] += f" (+{rest} more)"
            entries.append(Entry(finding, lines[0], lines[1:]))
    return entries


def _rows(finding: Finding) -> Iterator[tuple[str, int]]:
    """Lines, each with its number of items. The first has the title, so it can stand alone."""
    line, count, where = f"{finding.title}: ", 0, ""
    extra: list[str] = []
    for item in finding.items:
        text, here = _told(item), _where(item.situations)
        fits = len(line) + len(text) + len(where) + 4 <= WIDTH
        if count and not (fits and (here == where or finding.topic not in _BY_SITUATION)):
            yield _ended(line, where), count
            yield from ((_clipped(f"  {each}", WIDTH), 0) for each in extra)
            line, count, extra = "", 0, []
        line += f"; {text}" if count else text
        where = where if count else here
        count += 1
        extra += [f'"{item.note}"'] if item.note and finding.topic in ("call", "ending") else []
        extra = extra[:1]
    yield _ended(line, where), count
    yield from ((_clipped(f"  {each}", WIDTH), 0) for each in extra)
    # One sentence from each text in turn, since the first text may have many.
    sentences = [list(enumerate(item.lines)) for item in finding.items]
    for _, sentence in sorted((pair for own in sentences for pair in own), key=lambda p: p[0] // 2):
        yield _clipped(sentence, WIDTH), 0


def _whole(finding: Finding) -> Iterator[str]:
    for item in finding.items:
        note = f' "{item.note}"' if item.note and finding.topic in ("call", "ending") else ""
        yield f"{_told(item, None)}{note}  [{_where(item.situations, 3)}]"
        yield from (f"  {line}" for line in item.lines)
    yield from (f"in your source: {mention}" for mention in finding.mentions)


def _told(item: Item, longest: int | None = 70) -> str:
    before, after = (_clipped(text, longest) for text in (item.before, item.after))
    if before and after:
        change = f"{before} → {after}"
    else:
        change = f"-{before}" if before else f"+{after}" if after else ""
    note = f" ({item.note})" if item.note.startswith(("+", "-", "also with")) else ""
    subject = _clipped(item.subject, longest and longest + 40)
    return f"{subject}{': ' if subject and change else ''}{change}{note}"


def _where(scenes: Sequence[str], most: int = 1) -> str:
    names = list(dict.fromkeys(map(situation_of, scenes)))
    first = [scenes[0], *names[1:most]]
    return ", ".join(first) + (f" +{len(names) - most}" if len(names) > most else "")


def _ended(line: str, where: str) -> str:
    return f"{printable(line)}  [{where}]"


def _clipped(text: str, width: int | None) -> str:
    indent = text[: len(text) - len(text.lstrip(" "))]
    text = indent + printable(text)
    return text if width is None or len(text) <= width else f"{text[: width - 1]}…"


def _gap_lines(gaps: Sequence[Gap]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for gap in gaps:
        by_reason.setdefault(gap.reason, []).append(gap.situation)
    return [f"{', '.join(names)} ({reason})" for reason, names in by_reason.items()]
