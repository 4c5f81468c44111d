import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from clivet_reports.assemble import Target
from clivet_reports.bisect import trial_of
from clivet_reports.cells import fold
from clivet_reports.diff import compare
from clivet_reports.errors import ReportError
from clivet_reports.missing import Settled
from clivet_reports.ranges import failures, spans
from clivet_reports.record import Check, Software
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


def settles(records, software=(), **where):
    target = Target(cli="codex", version="1.0.0", platform="linux-x64", mode="scripted", **where)
    return Settled.of(records, [target]).has(target, "steer", "dispatch", "first", software)


def test_a_local_build_shares_no_cell_with_the_published_one():
    wrapper = record("1.0.0", result(outcome="fails"), sha256="b" * 64, local=True)
    assert not settles([wrapper])
    assert settles([wrapper], sha256="b" * 64) and not settles([wrapper], sha256="c" * 64)
    cells = history(wrapper, record("1.0.0", sha256="a" * 64), record("2.0.0"))
    assert [(span.outcome, span.label, span.changed_after) for span in spans(cells)] == [
        ("holds", "1.0.0, 2.0.0", ""),
        ("fails", "1.0.0+local.bbbbbbbb", ""),
    ]


def test_a_path_to_the_published_build_is_that_build():
    given = record("1.0.0", sha256="a" * 64, local=True)
    assert list(history(given, record("1.0.0", sha256="a" * 64))) == ["1.0.0"]


def test_format_1_records_of_two_builds_are_told_apart_by_their_hashes():
    wrapper = replace(record("1.0.0", result(outcome="fails"), sha256="b" * 64), format=1)
    assert not settles([wrapper], sha256="a" * 64)
    cells = history(wrapper, record("1.0.0", sha256="a" * 64))
    assert [cell.outcome for cell in cells.values()] == ["holds", "fails"]


def tool(version, **fields):
    return (Software(name="tool", version=version, **{"digest": version} | fields),)


def test_a_break_in_the_users_software_is_neither_flaky_nor_the_clis():
    records = [
        record("0.9.0", result(software=tool("1.3.0"))),
        record("1.0.0", result(software=tool("1.3.0"))),
        record("1.0.0", result(outcome="fails", software=tool("1.4.0"))),
        record("1.0.0", result(outcome="fails", software=tool("1.5.0"))),
    ]
    assert settles(records[:2], tool("1.3.0")) and not settles(records[:2], tool("1.4.0"))
    assert [
        (s.outcome, s.stale, s.changed_after, s.changed_with) for s in spans(history(*records))
    ] == [
        ("fails", False, "", "1.4.0 (tool)"),
        ("holds", True, "", ""),
    ]
    with pytest.raises(ReportError, match="no claim has run on both"):
        compare(records, "codex", "0.9.0", "1.0.0")


def test_software_is_not_blamed_for_an_edit_of_the_claim_or_for_another_platform():
    edited = result(outcome="fails", digest="second", software=tool("1.4.0"))
    cell = history(record("1.0.0", result(software=tool("1.3.0"))), record("1.0.0", edited))[
        "1.0.0"
    ]
    assert (cell.outcome, cell.changed_with) == ("fails", "")
    linux = record("1.0.0", result(software=tool("1.3.0")))
    windows = record("1.0.0", result(software=tool("1.3.0", digest="exe")), platform="win32-x64")
    assert settles([linux, windows], tool("1.3.0"))


def test_format_1_still_settles_a_claim_whose_digest_covers_all_its_software():
    old = [replace(record("1.0.0"), format=1)]
    assert settles(old) and settles(old, tool("1", copied=True)) and not settles(old, tool("1"))


def failing(*ids, **fields):
    checks = tuple(Check(id=name, passed=name not in ids, wanted="it") for name in ("old", "new"))
    return result(outcome="fails" if ids else "holds", checks=checks, **fields)


def test_a_known_failure_hides_no_other():
    before, after = failing("old", known="It lacks it."), failing("old", "new")
    records = [record("1.0.0", before), record("2.0.0", after)]
    assert [span.failed for span in spans(history(*records))] == [("old",), ("new", "old")]
    [change] = compare(records, "codex", "1.0.0", "2.0.0").verdicts
    assert change.reason.startswith("new now fails")
    assert trial_of([before]).state != trial_of([after]).state


@pytest.mark.parametrize(
    ("runs", "told"),
    [
        ("holds fails fails", "broke 1, broke 1"),
        ("holds known known", "no-longer 1, no-longer 1"),
        ("fails holds", "not-yet 1"),
        ("known known", "known , known "),
        ("known more", "known , broke 1"),
        ("fails", " "),
    ],
)
def test_a_failure_is_placed_in_the_history_of_its_claim(runs, told):
    kinds = {
        "holds": failing(),
        "fails": failing("old"),
        "known": failing("old", known="Why."),
        "more": failing("old", "new"),
    }
    cells = history(*(record(str(n), kinds[name]) for n, name in enumerate(runs.split())))
    assert ", ".join(" ".join(failure) for failure in failures(cells).values()) == told
