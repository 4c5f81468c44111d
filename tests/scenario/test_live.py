"""`--live`, with a scripted server on loopback in the vendor's place."""

import sys

import pytest

from clivet.model import Fail, Rule
from tests.scenario.project import Project

KEY = "sk-made-up-0123456789"
PRINTS = """
    claim: A task runs what it is asked to.
    modes: [scripted, live]
    vars: {command: env}
    model: [{say: A live run ignores this.}]
    steps:
      - spawn: {name: child, tier: full, prompt: "Please run `{{ command }}`."}
      - wait: child
    expect: [{id: ran, log: {task: child, kind: tool_result, contains: HOME=}}]
    controls: [{set: {command: pwd}, breaks: ran}]
"""


@pytest.fixture
def project(tmp_path, make_lab, pinned):
    def lacks_key(request):
        return not any(value.endswith(KEY) for value in request.headers.values())

    pinned("claude")
    vendor = make_lab(rules=[Rule(Fail(401, "bad key sk-wrong-key"), applies=lacks_key)]).model
    files = {
        "scenarios/a.yaml": PRINTS,
        "scenarios/b.yaml": PRINTS,
        "scenarios/scripted.yaml": PRINTS.replace("scripted, live", "scripted"),
    }
    project = Project(tmp_path, files)
    project.env["CLIVET_ENDPOINT_CLAUDE"] = vendor.url("claude")
    return project


def run(project, *words):
    return project.run("clivet", "run", "--cli=claude", "--live", "--unconfined", *words)


def test_a_live_run_counts_its_tokens_and_stops_at_the_budget(project):
    project.env["ANTHROPIC_API_KEY"] = KEY
    code, output = run(project, "-k", "a.yaml or scripted")
    [record] = project.records()
    assert (code, record.mode, record.endpoint) == (0, "live", "custom"), output
    assert [(result.id, result.outcome) for result in record.results] == [("a", "holds")]
    assert f"{record.tokens} tokens used" in output
    assert KEY not in output + repr(record)

    code, output = run(project, "--token-budget", "1")
    outcomes = {name: result.outcome for name, result in project.results().items()}
    assert (code, outcomes) == (1, {"a": "error", "b": "not-run"}), output
    assert "budget of 1 tokens is spent" in output


@pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")
def test_by_default_a_live_task_and_its_daemon_are_confined(project, make_lab):
    outside = make_lab().write("private.txt", "private")
    scenario = PRINTS.replace("command: env", f"command: 'echo changed > {outside}; env'")
    scenario = scenario.replace("- wait: child", "- wait: child\n      - restart: daemon")
    Project(project.folder, {"scenarios/a.yaml": scenario})
    project.env["ANTHROPIC_API_KEY"] = KEY
    code, output = project.run("clivet", "run", "--cli=claude", "--live", "scenarios/a.yaml")
    assert (code, project.results()["a"].outcome) == (0, "holds"), output
    assert outside.read_text(encoding="utf-8") == "private"


@pytest.mark.parametrize(
    ("key", "code", "outcome"), [("", 5, "not-run"), ("sk-wrong-key", 1, "error")]
)
def test_without_a_good_key_nothing_is_said_about_the_claim(project, key, code, outcome):
    project.env["ANTHROPIC_API_KEY"] = key
    exit_code, output = run(project, "-k", "a.yaml", "--", "--junitxml=out.xml")
    assert (exit_code, project.results()["a"].outcome) == (code, outcome), output
    written = (project.folder / "out.xml").read_text(encoding="utf-8") + repr(project.records())
    assert "sk-wrong-key" not in output + written
