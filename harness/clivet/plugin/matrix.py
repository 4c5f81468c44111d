"""The table of claims by CLI that ends a run."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from clivet_reports.assemble import Observation
from clivet_reports.text import printable
from clivet_reports.versions import version_key

Piece = tuple[str, tuple[str, ...]]
"""Some text, and the names of its terminal styles."""

Judged = tuple[Observation, bool]
"""A cell, and whether its outcome was as expected."""


def lines(cells: Sequence[Judged]) -> Iterator[list[Piece]]:
    rows: dict[tuple[str, str, str], dict[str, list[Judged]]] = defaultdict(
        lambda: defaultdict(list)
    )
    versions: dict[str, set[str]] = defaultdict(set)
    for cell in sorted(cells, key=lambda cell: version_key(cell[0].target.version)):
        target, result = cell[0].target, cell[0].result
        rows[result.topic, result.id, result.via][target.cli].append(cell)
        versions[target.cli].add(target.version)
    clis = sorted(versions)
    heads = [f"{cli} {min(versions[cli])}" if len(versions[cli]) == 1 else cli for cli in clis]
    table: list[tuple[list[Piece], list[str]]] = [
        ([(text, ("bold",)) for text in ("claim", "via", *heads)], [])
    ]
    for topic, keys in groupby(sorted(rows), key=lambda key: key[0]):
        table.append(([(printable(topic), ("bold",))], []))
        for key in keys:
            row = [_entry(rows[key][cli], len(versions[cli]) > 1) for cli in clis]
            notes = _notes([cell for cli in clis for cell in rows[key][cli]])
            table.append(([(f"  {key[1]}", ()), (key[2], ()), *row], notes))
    widths = [max(len(r[i][0]) for r, _ in table if len(r) > 1) for i in range(len(table[0][0]))]
    for row, notes in table:
        padded = [
            (text.ljust(width + 2), style)
            for (text, style), width in zip(row, widths, strict=False)
        ]
        yield [*padded[:-1], row[-1]]
        for note in notes:
            yield [(f"      {note}", ("light",))]
    counts = Counter(
        _word(cell) if cell[0].result.outcome != "flaky" else "flaky" for cell in cells
    )
    summary = ", ".join(f"{count} {word}" for word, count in counts.most_common())
    yield []
    yield [(f"{len(cells)} cell{'s' * (len(cells) > 1)}: {summary}", ("bold",))]


def _entry(cells: list[Judged], sweep: bool) -> Piece:
    """A sweep shows each stretch of versions that came out alike."""
    if not cells:
        return ("-", ("light",))
    stretches = []
    for word, alike in groupby(cells, key=_word):
        first, *rest = (observation.target.version for observation, _ in alike)
        stretches.append(f"{first}{f'..{rest[-1]}' if rest else ''} {word}" if sweep else word)
    if not all(green for _, green in cells):
        return (", ".join(stretches), ("red", "bold"))
    all_hold = all(observation.result.outcome == "holds" for observation, _ in cells)
    return (", ".join(stretches), ("green",) if all_hold else ("yellow",))


def _word(cell: Judged) -> str:
    result, green = cell[0].result, cell[1]
    if result.outcome == "flaky":
        return f"flaky ({result.held} of {result.runs})"
    if result.outcome == "fails" and green:
        return "fails (known)"
    unexpected = result.outcome in ("holds", "unproven") and not green
    return f"{result.outcome} (unexpected)" if unexpected else result.outcome


def _notes(cells: list[Judged]) -> list[str]:
    results = [observation.result for observation, _ in cells]
    notes = [f"limits: {result.limits}" for result in results if result.limits]
    notes += [f"known: {result.known}" for result in results if result.known]
    notes += [f"not run: {result.reason}" for result in results if result.outcome == "not-run"]
    return [printable(note) for note in dict.fromkeys(notes)]
