"""From what the trials found to a cell's outcome and colour."""

import pytest

from clivet.claims.claim import Control, Known
from clivet.claims.outcome import Plan, judge
from clivet.claims.trial import Finding
from clivet.errors import CliError, NotRun

CONTROL = Control(set={"x": 1}, breaks="a")
KNOWN = Known(cli="grok", fails="a", why="It drops it.")
PASS, FAIL = {"a": True, "b": True}, {"a": False, "b": True}


def verdict_of(*trials, **plan):
    """Each trial is an exception to raise, or the results of its checks."""
    remaining = list(trials)

    def run(trial):
        with trial.guarded():
            if isinstance(checks := remaining.pop(0), Exception):
                raise checks
            for name, passed in checks.items():
                trial.record(Finding(passed, "wanted it", id=name, given=name == "given"))

    verdict = judge(Plan(**{"controls": [CONTROL], **plan}), run)
    assert not remaining
    return verdict


@pytest.mark.parametrize(
    ("trials", "plan", "outcome", "green"),
    [
        ([PASS, FAIL], {}, "holds", True),
        ([PASS], {"controls": []}, "unproven", True),
        ([FAIL], {}, "fails", False),
        ([CliError("it died")], {}, "error", False),
        ([TimeoutError("a turn")], {}, "error", False),
        ([{"a": False, "given": False}], {}, "error", False),
        ([NotRun("no key")], {}, "not-run", True),
        ([PASS, NotRun("the budget is spent")], {}, "unproven", True),
        # Controls
        ([PASS, PASS], {}, "error", False),
        ([PASS, {"b": False}], {}, "error", False),
        ([PASS, CliError("it died")], {}, "error", False),
        ([PASS, {"given": False, "a": False}], {}, "error", False),
        # Known failures
        ([FAIL], {"known": [KNOWN]}, "fails", True),
        ([{"a": False, "b": False}], {"known": [KNOWN]}, "fails", False),
        ([PASS, FAIL], {"known": [KNOWN]}, "holds", False),
        ([CliError("it died")], {"known": [KNOWN]}, "error", False),
        ([FAIL, {"a": False, "b": False}], {"known": [KNOWN], "repeat": 2}, "fails", False),
        ([FAIL, {"a": True, "b": False}], {"known": [KNOWN], "repeat": 2}, "fails", False),
        # Repeats and matrices
        ([PASS, PASS, FAIL], {"repeat": 2}, "holds", True),
        ([PASS, FAIL, PASS], {"repeat": 3}, "flaky", False),
        ([PASS, FAIL], {"repeat": 2, "known": [KNOWN]}, "flaky", False),
        ([PASS, FAIL], {"points": ["x=1", "x=2"]}, "fails", False),
        ([PASS, PASS, FAIL, PASS], {"points": ["x=1", "x=2"]}, "error", False),
    ],
)
def test_outcomes(trials, plan, outcome, green):
    verdict = verdict_of(*trials, **plan)
    assert (verdict.outcome, not verdict.complaints) == (outcome, green)
    assert bool(verdict.known) == (outcome == "fails" and green)


def test_a_flaky_cell_counts_its_runs():
    assert verdict_of(PASS, FAIL, PASS, repeat=3).reason == "held in 2 of 3 runs"
