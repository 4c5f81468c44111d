"""Which cells need no further run."""

from collections.abc import Sequence

from clivet_reports.assemble import Target
from clivet_reports.cells import Setting, newest_results
from clivet_reports.record import VERDICTS, Record


class Settled:
    """The cells whose verdict the report would show as current. `records` come oldest first."""

    def __init__(self, records: Sequence[Record]) -> None:
        newest = newest_results(records)
        self._cells = {
            (_place(record), result.id, result.selected_by, result.digest)
            for record in records
            for result in record.results
            if result.outcome in VERDICTS and result.digest == newest[result.id].digest
        }

    def has(self, target: Target, claim_id: str, via: str, digest: str) -> bool:
        """The target's hash is not compared, so a build need not be fetched to ask."""
        return (_place(target), claim_id, via, digest) in self._cells


def _place(where: Record | Target) -> tuple[str, str, Setting]:
    return (where.cli, where.version, Setting.of(where))
