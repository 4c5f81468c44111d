"""Turns the cells of a run, wherever they ran, into records."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime

from msgspec.structs import asdict, replace

from clivet_reports.record import FORMAT, Data, Mode, Record, Result, Shape


class Target(Data, frozen=True, kw_only=True, order=True):
    """What the cells of one record share."""

    cli: str
    version: str
    platform: str
    mode: Mode
    sha256: str = ""
    local: bool = False
    endpoint: str = ""
    address: str = ""
    model: str = ""


class Observation(Data, frozen=True, kw_only=True):
    """All that a worker reports of one cell. It survives `msgspec.to_builtins` and `convert`."""

    target: Target
    result: Result
    shapes: tuple[Shape, ...] = ()
    tokens: int = 0


def assemble(observations: Iterable[Observation], clivet_version: str) -> list[Record]:
    """One record per target, the same whatever order the cells finished in."""
    by_target: dict[Target, list[Observation]] = defaultdict(list)
    for observation in observations:
        by_target[observation.target].append(observation)
    date = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    return [_record(t, by_target[t], date, clivet_version) for t in sorted(by_target)]


def _record(target: Target, cells: list[Observation], date: str, clivet_version: str) -> Record:
    shapes = sorted({shape for cell in cells for shape in cell.shapes})
    index = {shape: position for position, shape in enumerate(shapes)}
    results = [
        replace(cell.result, shapes=tuple(sorted({index[shape] for shape in cell.shapes})))
        for cell in cells
    ]
    return Record(
        format=FORMAT,
        date=date,
        clivet=clivet_version,
        tokens=sum(cell.tokens for cell in cells),
        results=tuple(sorted(results, key=lambda result: (result.id, result.via))),
        shapes=tuple(shapes),
        **asdict(target),
    )
