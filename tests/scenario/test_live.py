"""`--live`, with a scripted server on loopback in the vendor's place."""

import re
import sys

import pytest

from clivet.model import Fail, Response, Rule, Say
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


def through(project, make_lab, cli, rules, *words):
    """Run one claim through a gateway that answers from `rules`."""
    gateway = make_lab(rules=rules).model
    live = ["--live", "--unconfined", "--no-controls", "--endpoint", f"{gateway.url(cli)}/v1/"]
    code, output = project.run("clivet", "run", "scenarios/a.yaml", f"--cli={cli}", *live, *words)
    assert gateway.origin not in output + repr(project.records())
    return code, output, gateway


def test_a_cli_retries_its_way_through_a_labelled_gateway(project, make_lab, each_cli):
    rules = [
        Rule(Fail(429, headers={"retry-after": "1"}), times=1),
        Rule(Response([Say("Half")], cut="inside"), when="HOME=", times=1),
    ]
    named = ["--model", "house-7b", "--label", "Our proxy"]
    code, output, gateway = through(project, make_lab, each_cli, rules, *named)
    [record] = project.records()
    assert (code, record.results[0].outcome) == (0, "unproven"), output
    assert (record.endpoint, record.model) == ("Our proxy", "house-7b")
    assert [r.model for r in gateway.requests if r.kind == "main"] == ["house-7b"] * 4
    assert "tokens needed" in output


def test_a_rejected_field_is_a_finding(project, make_lab):
    rules = [Rule(Fail(400, "prompt_cache_key: Extra inputs are not permitted"))]
    code, output, _ = through(project, make_lab, "codex", rules)
    result = project.results()["a"]
    assert (code, result.outcome, result.rejected) == (1, "fails", "prompt_cache_key"), output
    assert [check.id for check in result.checks] == ["accepted"]


def test_a_plain_live_run_fits_its_budget(tmp_path):
    output = Project(tmp_path).run("clivet", "run", "--live", "--", "--collect-only")[1]
    needed, budget = re.search(r"about (\S+) tokens needed, of a budget of (\S+)", output).groups()
    assert 0 < int(needed.replace(",", "")) < int(budget.replace(",", ""))
