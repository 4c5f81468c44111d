"""Each real CLI understands the replies that a real model gives and an ideal one does not."""

import pytest

from clivet.model import Fail, Response, Rule, Say, Shell, Think, Usage
from tests.lab.printing import one_turn


def test_thinking_and_parallel_calls(make_lab, each_cli):
    calls = [Think("Ponder."), Say("Two at once."), Shell("touch a"), Shell("touch b")]
    answer = [Say("Looking.", phase="commentary"), Say("plover", phase="final_answer")]
    rules = [
        Rule(Response(calls, usage=Usage(700, 80, cached=9)), when="Begin"),
        Rule(Response(answer), recall="Begin"),
    ]
    lab = make_lab(each_cli, rules=rules)
    done = one_turn(lab, each_cli, "Begin.")
    assert done.returncode == 0, done.stderr
    assert "plover" in done.stdout
    assert lab.path("a").exists() and lab.path("b").exists()
    _, last = [request for request in lab.model.requests if request.kind == "main"]
    assert [role for role, _ in last.news].count("tool_result") == 2
    assert "Ponder." in str(last.body)


@pytest.mark.parametrize(
    "fault",
    [
        Response([Say("Half")], cut="inside"),
        Response([Say("Half")], error="Overloaded."),
        Fail(503, body="<h1>Down</h1>", headers={"retry-after": "0"}),
    ],
    ids=["cut", "error-event", "page"],
)
def test_a_fault_that_is_given_once_is_retried(make_lab, each_cli, fault):
    lab = make_lab(each_cli, rules=[Rule(fault, times=1), Rule(Say("plover"))])
    lab.env["CLAUDE_CODE_MAX_RETRIES"] = "2"
    lab.write("~/.codex/config.toml", {"model_providers": {"lab": {"stream_max_retries": 2}}})
    done = one_turn(lab, each_cli, "Begin.")
    assert done.returncode == 0, done.stderr
    assert "plover" in done.stdout
    assert [request.kind for request in lab.model.requests].count("main") == 2
