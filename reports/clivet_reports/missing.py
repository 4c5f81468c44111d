"""Which cells need no further run."""

from collections.abc import Iterable

from clivet_reports.assemble import Target
from clivet_reports.record import VERDICTS, Record


class Settled:
    """The cells that have a verdict, each with the digest that it was reached under."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._cells = {
            (_place(record), result.id, result.via, result.digest)
            for record in records
            for result in record.results
            if result.outcome in VERDICTS
        }

    def has(self, target: Target, claim_id: str, via: str, digest: str) -> bool:
        """The target's hash is not compared, so a build need not be fetched to ask."""
        return (_place(target), claim_id, via, digest) in self._cells


def _place(where: Record | Target) -> tuple[str, ...]:
    return (where.cli, where.version, where.platform, where.mode, where.endpoint)
