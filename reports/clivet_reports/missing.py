"""Which cells need no further run."""

from collections.abc import Iterable, Sequence

from clivet_reports.assemble import Target
from clivet_reports.cells import Setting, fold, software_of
from clivet_reports.record import VERDICTS, Data, Record, Software


class Settled(Data, frozen=True):
    """The cells of some targets whose verdict the report would show as current."""

    cells: frozenset[tuple[str, str, str, str, str, str | None]] = frozenset()

    @classmethod
    def of(cls, records: Sequence[Record], targets: Iterable[Target]) -> Settled:
        """`records` come oldest first. A published build need not have been fetched and hashed."""
        wanted = {(target.cli, target.version, Setting.of(target)): target for target in targets}
        cells = set()
        for line, versions in fold(records).items():
            for name, cell in versions.items():
                record, result = cell.shown
                version = name.partition("+")[0] if record.local else name
                target = wanted.get((line.cli, version, line.setting))
                if (
                    target
                    and _is_of(record, target)
                    and cell.outcome in VERDICTS
                    and not cell.stale
                ):
                    software = software_of(cell.shown)
                    cells.add((line.cli, version, line.id, line.via, result.digest, software))
        return cls(frozenset(cells))

    def has(
        self,
        target: Target,
        claim_id: str,
        via: str,
        digest: str,
        software: Sequence[Software] = (),
    ) -> bool:
        cell = (target.cli, target.version, claim_id, via, digest)
        unrecorded = all(each.copied for each in software) and (*cell, None) in self.cells
        return unrecorded or (*cell, Software.digest_of(software)) in self.cells


def _is_of(record: Record, target: Target) -> bool:
    return record.sha256 == target.sha256 if target.sha256 else not record.local
