"""A turn's result is the model's final answer, however untidily it came."""

import pytest

from clivet.model import Fail, Response, Rule, Say, Shell, Think, Tool
from clivet_runtime import sessions
from clivet_runtime.clis import signals
from tests.drivers.agent import Agent


@pytest.fixture
def start(make_lab):
    agents = []

    def start(cli, rules, prepare=lambda lab: None, **options):
        prepare(lab := make_lab(cli, rules=rules))
        agents.append(Agent(lab, cli, **options))
        return agents[-1].open()

    yield start
    for agent in agents:
        agent.close()


def logged(agent, cli):
    agent.close()
    return sessions.find(cli, agent.session, agent.lab.env).read().events


def parts_in(events):
    """What a daemon goes by after a crash."""
    return {event.text: event.part for event in events if event.part}


def test_claude(start):
    refusal = Response([Say("Half an answer")], stop="refusal", category="cyber")
    rules = [
        Rule(refusal, model="fable", recall="Forbidden"),
        Rule(Say("Real answer."), recall="Forbidden"),
        Rule(Response([Think("Hm."), Say('{"a": "fo'), Say('rty"}')]), when="Split"),
        Rule(Response([Say("a"), Say(" "), Say("b")], model="other"), when="Blank"),
        Rule(Response([Shell("true"), Say("Running it.")]), when="Call!"),
        Rule(Response([Say("first ha")], stop="max_tokens"), when="Long!"),
        Rule(Say("lf"), when="token limit"),
        Rule(Response([Say("bro"), Say("ken")], cut="inside", error="Busy"), when="Cut", times=1),
        Rule(Say("whole")),
    ]
    agent = start(
        "claude", rules, lambda lab: lab.env.update(CLAUDE_CODE_MAX_RETRIES="1"), model="fable"
    )
    ends = [agent.turn(text) for text in ("Split", "Long!", "Blank", "Call!", "Cut", "Forbidden")]
    exact = ['{"a": "forty"}', "first half", "a b", "whole", "whole", "Real answer."]
    assert [end.text for end in ends] == exact
    assert ends[2].model == "other"
    assert ends[-1].model == agent.lab.model.requests[-1].model != ends[0].model
    assert any("after a refusal" in notice.text for notice in agent.of(signals.Notice))
    assert not agent.of(signals.Unknown)
    continued = dict.fromkeys(['rty"}', "lf", " ", "b"], "continuation")
    assert parts_in(logged(agent, "claude")) == continued | {"Half an answer": "retracted"}


def test_codex(start):
    phases = [Say("I will look.", phase="commentary"), Say('{"ok": true}', phase="final_answer")]
    rules = [
        Rule(Response(phases), when="Phases"),
        Rule(Response([Say("bro"), Say("ken")], cut="inside", error="Busy"), when="Cut", times=1),
        Rule(Shell("echo 'x: Operation not permitted'; exit 1"), when="Deny"),
        Rule(Say("whole")),
    ]
    retry = {"model_providers": {"lab": {"stream_max_retries": 1}}}
    agent = start("codex", rules, lambda lab: lab.write("~/.codex/config.toml", retry), tier="work")
    assert [agent.turn(text).text for text in ("Phases", "Cut")] == ['{"ok": true}', "whole"]
    assert signals.Text("I will look.") in agent.signals
    agent.turn("Deny")
    assert [blocked.reason for blocked in agent.of(signals.Blocked)] == [
        "x: Operation not permitted"
    ]
    assert parts_in(logged(agent, "codex")) == {"I will look.": "commentary"}


def test_grok_gives_the_vendors_reason_for_a_rate_limit(start):
    body = {"code": "exhausted", "error": "Team limit reached"}
    agent = start("grok", [Rule(Fail(429, body=body, headers={"retry-after": "0"}))])
    assert "Team limit reached" in agent.turn("Hello.").error
    assert "Team limit reached" in logged(agent, "grok")[-1].text


def test_an_alias_that_claude_resolves_but_does_not_list(start):
    agent = start("claude", [], model="best")
    assert agent.turn("Hello.").model == agent.lab.model.requests[-1].model


@pytest.mark.parametrize(
    ("cli", "calls"),
    [
        (
            "claude",
            [
                Tool("ScheduleWakeup", {"delaySeconds": 60, "reason": "r", "prompt": "p"}),
                Tool("CronCreate", {"cron": "* * * * *", "prompt": "p"}),
            ],
        ),
        ("grok", [Tool("scheduler_create", {"interval": "60s", "prompt": "p"})]),
    ],
)
def test_a_wake_up_is_refused_and_the_caller_told(start, cli, calls):
    agent = start(cli, [Rule(Response(calls), times=1)])
    assert agent.turn("Look again later.").status == "completed"
    blocked = agent.of(signals.Blocked)
    assert sorted(each.tool for each in blocked) == sorted(call.name for call in calls)
    assert all("would never run" in each.reason for each in blocked)


def test_codex_works_on_until_its_goal_is_met(start):
    rules = [
        Rule(Tool("create_goal", {"objective": "Tidy up."}, "goals"), when="Set a goal", times=1),
        Rule(Say("Set."), times=1),
        Rule(Tool("update_goal", {"status": "complete"}, "goals"), times=1),
        Rule(Say("Met.")),
    ]
    agent = start("codex", rules, model="gpt-5.5")
    agent.submit("Set a goal.")
    idle = agent.signals.index(agent.wait(signals.Idle))
    ends = [s.text for s in agent.signals[:idle] if isinstance(s, signals.TurnEnded)]
    assert ends == ["Set.", "Met."]
