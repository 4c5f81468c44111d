"""The text that sends a model to its inbox."""

from collections.abc import Sequence

from clivet_runtime import render


def reminder(headlines: Sequence[str]) -> str:
    """Holds none of the tasks' own words, so showing it twice or never does no harm."""
    return render.reminder([f"[dispatch] {line}" for line in headlines])
