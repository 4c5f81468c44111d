import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clivet_reports.cells import fold
from clivet_reports.ranges import spans
from tests.reports.made import record, result


def history(*records):
    [cells] = fold(records).values()
    return cells


@pytest.mark.parametrize(
    ("outcomes", "folded"),
    [
        ("holds error not-run", "holds"),
        ("fails error", "fails"),
        ("holds unproven", "holds"),
        ("unproven error", "unproven"),
        ("error not-run", "error"),
        ("holds fails", "flaky"),
        ("fails unproven", "flaky"),
        ("flaky holds", "flaky"),
    ],
)
def test_records_of_one_cell_fold_the_same_in_either_order(outcomes, folded):
    for order in (outcomes.split(), outcomes.split()[::-1]):
        cells = history(*(record("1.0.0", result(outcome=outcome)) for outcome in order))
        assert cells["1.0.0"].outcome == folded


def test_flaky_counts_every_repeat_of_every_record():
    cell = history(
        record("1.0.0", result(outcome="flaky", held=1, runs=3)),
        record("1.0.0", result(outcome="holds", runs=2)),
        record("1.0.0", result(outcome="fails")),
    )["1.0.0"]
    assert (cell.outcome, cell.held, cell.runs) == ("flaky", 3, 6)


def test_a_changed_scenario_makes_older_results_stale_and_does_not_disagree_with_them():
    cells = history(
        record("1.0.0", result(outcome="fails")),
        record("2.0.0", result(outcome="fails")),
        record("2.0.0", result(digest="second")),
        record("1.0.0", result(outcome="error", digest="second")),
    )
    assert [(cell.outcome, cell.stale) for cell in cells.values()] == [
        ("fails", True),
        ("holds", False),
    ]


def test_modes_endpoints_platforms_and_routes_stay_apart():
    lines = fold(
        [
            record("1.0.0"),
            record("1.0.0", result(outcome="fails"), mode="live"),
            record("1.0.0", mode="live", endpoint="custom"),
            record("1.0.0", result(outcome="fails"), platform="win32-x64"),
            record("1.0.0", result(outcome="fails", via="terminal")),
        ]
    )
    assert (
        sorted(cells["1.0.0"].outcome for cells in lines.values()) == ["fails"] * 3 + ["holds"] * 2
    )


def test_versions_sort_as_numbers():
    versions = ["dev", "1.0.5", "1.0.41-alpha.1", "1.0.41"]
    assert list(history(*map(record, reversed(versions)))) == versions


def test_a_version_with_no_verdict_widens_the_gap():
    outcomes = {"1.0.0": "holds", "1.1.0": "unproven", "1.2.0": "fails"}
    found = spans(history(*(record(v, result(outcome=o)) for v, o in outcomes.items())))
    assert [(span.outcome, span.label, span.changed_after) for span in found] == [
        ("holds", "1.0.0", ""),
        ("fails", "1.2.0", "1.0.0"),
        ("unproven", "1.1.0", ""),
    ]


@settings(max_examples=50)
@given(st.lists(st.sampled_from(["holds", "fails", "error", "unproven"]), min_size=1, max_size=12))
def test_no_range_covers_a_version_with_the_other_verdict(outcomes):
    cells = history(*(record(str(n), result(outcome=o)) for n, o in enumerate(outcomes)))
    covered = {
        n: span.outcome
        for span in spans(cells)
        if span.outcome in ("holds", "fails")
        for n in range(int(span.first), int(span.last) + 1)
        if outcomes[n] in ("holds", "fails")
    }
    assert covered == {n: o for n, o in enumerate(outcomes) if o in ("holds", "fails")}
