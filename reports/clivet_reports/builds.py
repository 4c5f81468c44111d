"""Gives each build its own name, since several can print the same version."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from clivet_reports.record import Record

_LOCAL = "+local."


def is_published(version: str) -> bool:
    return _LOCAL not in version


def local_name(version: str, sha256: str) -> str:
    return f"{version}{_LOCAL}{sha256[:8]}"


def told_apart(records: Sequence[Record]) -> list[Record]:
    """The records, with a version such as `2.1.358+local.1a2b3c4d` for a build of the user's."""
    sure: dict[tuple[str, ...], set[str]] = defaultdict(set)
    unsure: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for record in records:
        if record.sha256 and not record.local:
            # Format 1 does not say whether a build was the published one.
            (sure if record.format > 1 else unsure)[_place(record)].add(record.sha256)

    def is_local(record: Record) -> bool:
        place = _place(record)
        if not (record.sha256 and is_published(record.version)):
            return False
        published = sure[place] or (unsure[place] if len(unsure[place]) == 1 else set())
        return record.sha256 not in published

    return [
        replace(r, version=local_name(r.version, r.sha256), local=True) if is_local(r) else r
        for r in records
    ]


def _place(record: Record) -> tuple[str, ...]:
    return record.cli, record.version, record.platform
