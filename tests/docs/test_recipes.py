"""The recipes, typed into a shell in a lab with the real CLIs."""

import json

import pytest

from clivet.model import Response, Rule, Say, Shell, Tool, Usage
from clivet_runtime import sandbox
from tests.docs.pages import commands, examples
from tests.docs.test_dispatch import python, typed

PAGE = "docs/recipes.md"
COMMIT = "git add -A && git -c user.name=a -c user.email=a@example.com commit -qm start"


def changed_checkout(lab):
    lab.write("fetch.py", "tries = None\n")
    typed(lab, [COMMIT])
    lab.write("fetch.py", "tries = -1\n")
    lab.start_daemon()


def test_two_clis_review_a_diff(make_lab):
    def found(problem):
        return {"findings": [{"file": "fetch.py", "line": 1, "problem": problem}]}

    claude = Rule(Tool("StructuredOutput", found("one")), when="tries = -1", model="claude")
    lab = make_lab(
        "claude", "codex", rules=[claude, Rule(Say(json.dumps(found("two"))), when="tries = -1")]
    )
    changed_checkout(lab)
    lab.write("findings.schema.json", examples(PAGE, "json")[0])
    merged = json.loads(typed(lab, commands(PAGE, "sh", "jq")))
    assert merged == [{"file": "fetch.py", "line": 1, "problems": ["one", "two"]}]

    assert typed(lab, commands("docs/dispatch.md", "console", "dispatch run")).startswith("{")


def test_a_fix_lands_as_a_branch(make_lab):
    lab = make_lab("codex", rules=[Rule(Shell("echo 'tries = 5' > fetch.py"), when="retry loop")])
    if reason := sandbox.unavailable(lab.env):
        pytest.skip(reason)
    lab.write("fetch.py", "tries = None\n")
    typed(lab, [COMMIT])
    fix, *keep = commands(PAGE, "sh", "--sandbox")
    typed(lab, [fix])
    assert "has changes" in lab.run("bash", "-c", fix).stderr
    assert "+tries = 5" in typed(lab, keep)
    assert (
        typed(lab, ["git show fix-retries:fetch.py", "cat fetch.py"]) == "tries = 5\ntries = None\n"
    )


def test_twenty_files_are_summarised_within_a_budget(make_lab):
    greedy = Rule(Response([Say("Long.")], usage=Usage(5, 100_000)), when="number = 7\n")
    lab = make_lab("grok", rules=[greedy, Rule(Say("Short."), when="number = ")])
    for number in range(20):
        lab.write(f"src/{number}.py", f"number = {number}\n")
    *lines, total = python(lab, PAGE).splitlines()
    assert sum(line.endswith(".py: Short.") for line in lines) == 19
    assert "src/7.py: no summary, as its budget of 100,000 tokens is spent" in lines
    assert total == f"{19 * 15 + 100_005} tokens"
