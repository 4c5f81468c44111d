"""One run on a real CLI, over two workers, with a claim for each way that a cell can end."""

import json
import re
import sys
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from tests.scenario.project import Project

WRITES = """\
claim: The task writes its file.
tokens: [mark]
vars: {command: "echo {{ mark }} > out.txt"}
steps:
  - spawn: {name: child, tier: full, prompt: "Please run `{{ command }}`."}
  - wait: child
expect:
  - id: wrote
    file: {path: out.txt, contains: "{{ mark }}"}
"""
FALSE = WRITES.replace("> out.txt", "> elsewhere.txt")
KNOWN = "known: [{cli: claude, fails: wrote, why: It writes elsewhere.}]\n"


def shell(script, checks):
    step = {"run": {"name": "r", "argv": ["sh", "-c", f"claude --version >/dev/null; {script}"]}}
    return f"claim: x\nsteps: [{json.dumps(step)}]\nexpect: {checks}\n"


FILES = {
    "scenarios/true.yaml": WRITES + "controls: [{set: {command: ls}, breaks: wrote}]\n",
    "scenarios/false.yaml": FALSE,
    "scenarios/known.yaml": FALSE + KNOWN,
    "scenarios/toothless.yaml": shell("exit 0", "[{id: ok, output: {of: r, exit: 0}}]")
    + "vars: {unused: 1}\ncontrols: [{set: {unused: 2}, breaks: ok}]\n",
    "scenarios/uncontrolled.yaml": shell("exit 0", "[{output: {of: r, exit: 0}}]"),
    "scenarios/mended.yaml": shell("touch a", "[{id: wrote, file: {path: a}}]") + KNOWN,
    "scenarios/ungiven.yaml": shell(
        "exit 0", "[{given: true, file: {path: a}}, {file: {path: .}}]"
    ),
    "scenarios/elsewhere.yaml": WRITES + "needs: no-such-program\n",
    "scenarios/litter.yaml": shell("tail -f /dev/null &", "[{output: {of: r, exit: 0}}]"),
    "scenarios/hostile.yaml": shell(
        r"printf '\033[2J<x>\377'; pwd", "[{output: {of: r, contains: absent}}]"
    ),
    "scenarios/hang.yaml": """
        claim: x
        steps:
          - spawn: {name: child, tier: full, prompt: "Please run `{{ gate('work') }}`."}
          - reach: work
          - {id: finishes, wait: child, timeout: 0.1}
        expect: [{gate: {name: work, passed: false}}]
    """,
    "scenarios/damaged.yaml": """
        claim: x
        steps:
          - spawn: {name: child, prompt: Hello.}
          - wait: child
          - run: {name: r, argv: [sh, -c, 'echo { | tee -a ~/.claude/projects/*/*.jsonl']}
        expect: [{log: {task: child, kind: tool_call, count: 0}}]
    """,
    "scenarios/wrapper.yaml": """
        claim: A session that a command starts can be scripted and checked under the command's name.
        model:
          - {task: wrapped, when: Hello, say: From the rule.}
        steps:
          - run: {name: wrapped, argv: [claude, -p, Hello]}
        expect:
          - {id: asked, log: {task: wrapped, kind: user, raw: {message.role: user}}}
          - log: {task: wrapped, kind: assistant, contains: From the rule., after: asked, count: 1}
          - log: {task: wrapped, kind: user, after: asked, count: 0}
          - request: {task: wrapped, tools: {has: Bash, lacks: NoSuchTool}, count: 1}
    """,
    "scenarios/vacuous.yaml": """
        claim: A check cannot pass on the strength of what it did not look at.
        steps:
          - spawn: {name: child, tier: full, prompt: "Please run `echo hush''-hush`."}
          - wait: child
        expect:
          - {id: no-event, log: {task: child, lacks: hush-hush}}
          - {id: no-request, request: {task: child, lacks: hush-hush}}
          - {id: no-prompt, log: {task: child, kind: user, lacks: hush-hush}}
          - {id: missing, log: {task: child, contains: absent}}
          - log: {task: child, after: missing, count: 0}
    """,
    "scenarios/windows.sh": "\ufeff#!/bin/sh\r\nexit 0\r\n",
    "scenarios/windows.yaml": shell("./a", "[{output: {of: r, exit: 0}}]")
    + "files: {a: {from: windows.sh}}",
    "scenarios/delegated.yaml": """
        claim: The call that starts a sub-agent is not taken for the command in its prompt.
        model:
          - when: delegate-it
            subagent: {prompt: "Please run `{{ gate('work') }}`.", background: true}
        steps:
          - spawn: {name: parent, tier: full, prompt: "delegate-it, for {{ gate('work') }}"}
          - reach: work
          - expect: {log: {task: parent, kind: tool_result}}
          - release: work
        expect: [{gate: {name: work, passed: true}}]
    """,
    "scenarios/nobody.yaml": shell("exit 0", "[{request: {task: r/1, count: 0}}]"),
    "probes/test_probes.py": """
        import os, pytest

        @pytest.mark.claim("probe", "x", controls=[{"set": {"write": False}, "breaks": "there"}])
        def test_each_trial_gets_a_fresh_lab(lab, check, write=True):
            lab.run("claude", "--version")
            if write:
                lab.write("a", "")
            check("sum", 1 + 1 == 2, "the sum was wrong")
            check("there", lab.path("a").exists(), "wanted a file; there is none")

        @pytest.mark.claim("false-probe", "x")
        def test_false(lab, check):
            lab.run("claude", "--version")
            check("sum", 1 + 1 == 3, "wanted 3; got 2")

        @pytest.mark.claim("crashing-probe", "x")
        def test_crash(check):
            check("first", False)
            assert not "a check", os.getcwd()

        def test_ordinary():
            raise AssertionError("`clivet run` is for claims only")
    """,
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory, pinned):
    pinned("claude")
    project = Project(tmp_path_factory.mktemp("outcomes"), FILES)
    code, output = project.run("clivet", "run", "--cli=claude", "--", "-n2", "--junitxml=out.xml")
    return SimpleNamespace(project=project, code=code, output=output, results=project.results())


def test_each_way_that_a_cell_can_end(ran):
    """One test, because each pytest worker that took a part of it would repeat the run."""
    assert {name: result.outcome for name, result in ran.results.items()} == {
        "true": "holds",
        "probe": "holds",
        "uncontrolled": "unproven",
        "mended": "unproven",
        "wrapper": "unproven",
        "windows": "unproven",
        "delegated": "unproven",
        "false": "fails",
        "false-probe": "fails",
        "known": "fails",
        "litter": "fails",
        "hostile": "fails",
        "hang": "fails",
        "toothless": "error",
        "vacuous": "error",
        "nobody": "error",
        "ungiven": "error",
        "damaged": "error",
        "crashing-probe": "error",
        "elsewhere": "not-run",
    }, ran.output
    assert ran.code == 1
    assert [check.passed for check in ran.results["vacuous"].checks] == [False, False, True, False]
    assert_messages_point_at_the_cause(ran.output)
    assert_junit_tells_errors_from_failures(ran.project.folder / "out.xml")
    assert_evidence_is_whole_and_impersonal(ran)


def assert_messages_point_at_the_cause(output):
    assert re.search(
        r'^scenarios/false.yaml:8: claude [\d.]+: check "wrote" failed\n'
        r"  wanted out.txt to contain tok-\w+; the file does not exist\n"
        r"  last log events: .* · turn_end completed\n"
        r"  the lab switched off .*\n"
        r"  again: clivet run scenarios/false.yaml --cli claude@[\d.]+ --keep$",
        output,
        re.MULTILINE,
    )
    for expected in (
        'control "set unused to 2" did not bite\n  check "ok" still passed',
        'check "wrote" passed, but is known to fail',
        "a precondition is false",
        "still running: tail -f /dev/null",
        "the log of child is damaged: 1 undecodable record",
        "gave up waiting for child to stop working",
        "probes/test_probes.py:14: claude",
        "fails (known)",
        "not run: needs the program no-such-program",
    ):
        assert expected in output
    assert "\x1b" not in output
    assert "is for claims only" not in output


def assert_junit_tells_errors_from_failures(path):
    suite = ElementTree.parse(path).find("testsuite")
    counts = {key: suite.get(key) for key in ("tests", "failures", "errors", "skipped")}
    assert counts == {"tests": "20", "failures": "6", "errors": "6", "skipped": "2"}


def assert_evidence_is_whole_and_impersonal(ran):
    [record] = ran.project.records()
    assert len(record.sha256) == 64
    assert {shape.source for shape in record.shapes} == {"log", "tools"}
    assert [(c.change, c.bit) for c in ran.results["true"].controls] == [
        ("set command to ls", True)
    ]
    assert ran.results["known"].known == "It writes elsewhere."
    assert ran.results["false"].checks[0].wanted == "wanted out.txt to contain <token>"
    assert "the sum was wrong" not in repr(record)
    assert ran.results["crashing-probe"].reason == "AssertionError: [project]"
    assert "[lab]/work" in ran.results["hostile"].reason
    assert str(ran.project.folder) not in repr(record)


def test_a_log_that_cannot_be_found_is_not_held_against_the_claim(tmp_path, pinned):
    pinned("claude")
    moved = """
        claim: It answers.
        steps:
          - spawn: {name: child, prompt: Hello.}
          - wait: child
          - run: {name: move, argv: [sh, -c, mv ~/.claude/projects ~/.claude/elsewhere]}
        expect: [{log: {task: child, kind: assistant}}]
    """
    project = Project(tmp_path, {"scenarios/moved.yaml": moved})
    code, output = project.run("clivet", "run", "--cli=claude")
    assert (code, project.results()["moved"].outcome) == (1, "error"), output
    assert "clivet cannot find its log" in output


def test_a_failure_names_a_server_that_crashed_and_a_rule_that_never_fitted(
    tmp_path, pinned, each_cli
):
    pinned(each_cli)
    crashed = f"""
        claim: My server is called.
        mcp:
          weather: {{command: [{json.dumps(sys.executable)}, -c, import requestz]}}
        model:
          - {{when: forcast, mcp: {{server: weather, tool: forecast}}}}
        steps:
          - spawn: {{name: child, tier: full, prompt: Get the forecast.}}
          - wait: child
        expect: [{{log: {{task: child, kind: tool_result}}}}]
    """
    project = Project(tmp_path, {"scenarios/crashed.yaml": crashed})
    code, output = project.run("clivet", "run", f"--cli={each_cli}")
    assert (code, project.results()["crashed"].outcome) == (1, "fails"), output
    assert "No module named 'requestz'" in output
    assert "no request fitted the model's rule on line 5" in output
