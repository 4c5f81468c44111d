"""A verdict does not depend on how soon something happens, within the time limit."""

from types import SimpleNamespace

import pytest

from clivet.deadline import Deadline
from clivet.errors import ClivetError
from clivet.scenario.run.participants import Participants
from tests.scenario.project import Project

# Here the delay is the subject, so there is no event to wait on in its place.
FILES = {
    "scenarios/slowed.yaml": """
        claim: A control that only slows a step down does not bite.
        timeout: 5m
        vars: {delay: 0}
        steps:
          - run: {name: cli, argv: "{{ cli }} --version"}
          - run: {name: r, argv: [sleep, "{{ delay }}"], background: true}
          - {id: ends, wait: r}
        controls: [{set: {delay: 4}, breaks: ends}]
    """,
    "scenarios/hasty.yaml": """
        claim: A control waits for a task wherever the run without it does.
        vars: {unused: 1}
        steps:
          - spawn: {name: child, tier: full, prompt: "Please run `touch made`."}
        expect:
          - log: {task: child, kind: turn_end}
          - {id: made, file: {path: made}}
        controls: [{set: {unused: 2}, breaks: made}]
    """,
    "scenarios/late.yaml": """
        claim: A command that is still running has time to print.
        steps:
          - run: {name: cli, argv: "{{ cli }} --version"}
          - run: {name: r, argv: [sh, -c, "sleep 1; echo up; exec sleep 600"], background: true}
        expect: [{output: {of: r, contains: up}}]
    """,
    "scenarios/mute.yaml": """
        claim: One that has exited will print no more.
        timeout: 1h
        steps:
          - run: {name: cli, argv: "{{ cli }} --version"}
          - run: {name: r, argv: [echo, down], background: true}
        expect: [{output: {of: r, contains: up}}]
    """,
}


def test_checks_and_controls_wait_as_long_as_they_may(tmp_path, pinned):
    pinned("claude")
    project = Project(tmp_path, FILES)
    _, output = project.run("clivet", "run", "--cli=claude")
    results = project.results()
    assert {name: result.outcome for name, result in results.items()} == {
        "slowed": "error",
        "hasty": "error",
        "late": "unproven",
        "mute": "fails",
    }, output
    assert all("still passed" in results[name].reason for name in ("slowed", "hasty")), output


@pytest.mark.parametrize(("own_limit", "left"), [(60, 30), (None, 0)])
def test_a_step_with_a_limit_of_its_own_uses_none_of_the_shared_time(monkeypatch, own_limit, left):
    now = 0
    monkeypatch.setattr("clivet.deadline.time", SimpleNamespace(monotonic=lambda: now))
    deadline = Deadline(30)
    with deadline.within(own_limit):
        now = 45
    assert deadline.left() == left


@pytest.mark.parametrize("turns_out_to_be", ["the-childs", "a-strangers"])
def test_a_rule_that_missed_its_task_is_no_fault_of_the_cli(monkeypatch, turns_out_to_be):
    """The child's session is written down only after the model has given up waiting for it."""
    monkeypatch.setattr("clivet.scenario.run.participants._LINK_SECS", 0)
    statuses = [{"id": "1", "name": "parent", "owner": "user", "session": "the-parents"}]
    common = {"agent": "claude", "sandbox": False, "created": 0}
    client = SimpleNamespace(
        home=".", tasks=lambda everyone: {"tasks": [s | common for s in statuses]}
    )
    cast = Participants(
        SimpleNamespace(client=lambda: client, builds={}, env={}), Deadline(60), "dispatch"
    )
    monkeypatch.setattr(cast, "log", lambda actor: None)

    assert not cast.is_asker(SimpleNamespace(session=turns_out_to_be, parent=None), "parent/1")
    statuses.append({"id": "2", "name": "", "owner": "task:1", "session": "the-childs"})
    if turns_out_to_be == "a-strangers":
        cast.check_fair()
    else:
        with pytest.raises(ClivetError, match="parent/1 asked the model before"):
            cast.check_fair()
