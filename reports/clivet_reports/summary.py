"""The summary that GitHub Actions shows on a job's page."""

import os
from collections import Counter
from collections.abc import Sequence

from clivet_reports.cells import Setting
from clivet_reports.record import Record
lazy from clivet_reports.render import render

_MOST_LISTED = 100  # GitHub drops a summary that is over 1 MiB.


def append_job_summary(records: Sequence[Record]) -> None:
    """Does nothing outside GitHub Actions."""
    path = os.environ.get("GITHUB_STEP_SUMMARY")
    if not path or not records:
        return
    counts = [
        (record, Counter("known" if r.known else r.outcome for r in record.results))
        for record in records
    ]
    surprises = [
        (record, result)
        for record in records
        for result in record.results
        if result.outcome in ("flaky", "error") or (result.outcome == "fails" and not result.known)
    ]
    text = render(
        "summary.md", counts=counts, surprises=surprises, most=_MOST_LISTED, setting=Setting.of
    )
    with open(path, "a", encoding="utf-8") as file:
        file.write(text)
