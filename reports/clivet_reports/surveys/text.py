"""Draws a laid-out comparison for a terminal."""

from collections.abc import Iterator

from clivet_reports.surveys.layout import Page
from clivet_reports.text import printable


def as_text(page: Page) -> str:
    return "".join(f"{line}\n" for line in _lines(page))


def _lines(page: Page) -> Iterator[str]:
    found = page.comparison
    yield printable(f"{found.cli} {found.before} → {found.after}: {page.summary}")
    for heading, entries in page.sections:
        yield heading
        for entry in entries:
            yield f"{'*' if entry.finding.mentions else ' '} {entry.finding.id} {safe(entry.title)}"
            yield from (f"           {safe(line)}" for line in entry.lines)
    yield from (f"Not compared: {printable(gap)}" for gap in page.gaps)
    if page.left_out:
        yield f"{page.left_out} lesser finding{'s are' if page.left_out > 1 else ' is'} not shown."
    if page.sections:
        command = printable(f"{page.command} --show ID")
        yield f"`{command}` runs a finding's [situation] again; --all shows everything."


def safe(line: str) -> str:
    return "  ".join(map(printable, line.split("  ")))
