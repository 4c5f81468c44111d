import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clivet_reports.bisect import NoBoundary, find_boundary, trial_of
from tests.reports.made import result

OUTCOMES = {"h": "holds", "f": "fails", "e": "error", "~": "flaky", "?": "unproven"}
OUTCOMES["n"] = "not-run"


def search(*rounds, beside=()):
    """Version N has the outcome at position N: of the first round, and then of the last."""
    tried = []

    def attempt(version):
        letters = rounds[-1] if version in tried else rounds[0]
        tried.append(version)
        return trial_of([result(outcome=OUTCOMES[letters[int(version)]]), *beside])

    return find_boundary([str(n) for n in range(len(rounds[0]))], attempt), tried


@given(st.sampled_from(["hf", "fh"]), st.text("hfe", max_size=30))
def test_the_boundary_is_a_real_change_with_only_skipped_versions_inside(ends, middle):
    letters = ends[0] + middle + ends[1]
    found, tried = search(letters)
    low, high = int(found.last_as_before), int(found.first_changed)
    assert letters[low : high + 1] == ends[0] + "e" * len(found.hidden) + ends[1]
    assert set(found.skipped) == {version for version in tried if letters[int(version)] == "e"}
    assert tried[:2] == ["0", str(len(letters) - 1)]
    assert tried[-2:] == [str(low), str(high)]
    assert len(tried) <= 4 + math.ceil(math.log2(len(letters))) + 2 * len(found.skipped)


@pytest.mark.parametrize(
    ("rounds", "message"),
    [
        (["hfh"], "the ends agree"),
        (["hf?"], "the ends agree"),
        (["ehf"], "0 gives no verdict"),
        (["h~f"], "flaky on 1"),
        (["hhf", "hff"], "flaky on 1: first steer holds, then steer fails"),
        (["hhf", "hhe"], "2 gave no verdict when run again"),
    ],
)
def test_no_version_is_named_on_doubtful_runs(rounds, message):
    with pytest.raises(NoBoundary, match=message):
        search(*rounds)


def test_cells_that_cannot_run_here_do_not_hide_the_others():
    unrun = result("live-only", "not-run")
    assert trial_of([unrun, result()]).state == trial_of([result()]).state
    assert trial_of([unrun]).state is None


def test_a_claim_that_did_not_run_is_not_taken_to_hold():
    steady = [result("steady")]
    found, _ = search("hnnf", beside=steady)
    assert (found.last_as_before, found.hidden) == ("0", ["1", "2"])
    assert found.skipped["1"] == "steer did not run"
    with pytest.raises(NoBoundary, match="the ends agree"):
        search("nhf", beside=steady)
