"""Reads surveys and tells what changed between them. Nothing here starts a CLI."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from clivet_reports.surveys.changes import Gap
from clivet_reports.surveys.findings import Comparison, Finding, Item, compare
from clivet_reports.surveys.layout import lay_out
from clivet_reports.surveys.survey import Survey, load
lazy from clivet_reports.render import render

__all__ = [
    "Comparison",
    "Finding",
    "Gap",
    "Item",
    "Survey",
    "compare",
    "history",
    "history_page",
    "load",
]

_LINES_FOR_A_RELEASE = 24


def history(surveys: Sequence[Survey]) -> list[Comparison]:
    """Each version against the one before it on the same platform, in the order of `load`."""
    return [
        compare(old, new)
        for old, new in itertools.pairwise(surveys)
        if (old.cli, old.platform) == (new.cli, new.platform)
    ]


def history_page(surveys: Sequence[Survey], templates: Path | None = None) -> str:
    """What changed in each release, as Markdown, with each CLI's newest release first."""
    releases = history(surveys)[::-1]
    releases.sort(key=lambda each: (each.cli, each.platform))
    pages = [lay_out(release, _LINES_FOR_A_RELEASE) for release in releases]
    return render("changes.md", templates, pages=pages)
