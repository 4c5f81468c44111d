"""What every driver promises, shown on the real CLIs.

CLIVET_CONTRACT_BUILDS="claude@2.1.296 grok@1.0.5" runs the suite on other builds than the pins.
"""

import os

import pytest

from clivet import clis
from clivet.clis.base import McpServer
from clivet.deadline import Deadline
from clivet.model import Rule
from clivet.model.replies import Fail, Hold, Mcp, Say, Shell, Subagent, Tool, Verdict, Write
from clivet_runtime import sessions
from clivet_runtime.clis import signals as s
from clivet_runtime.clis.driver import UnknownModel
from tests.drivers.agent import Agent, run

SETTINGS = {
    "claude": "~/.claude/settings.json",
    "codex": "~/.codex/config.toml",
    "grok": "~/.grok/config.toml",
}
JUDGES = ("classifier", "reviewer")
ASK_FOR_TOUCH = {
    "claude": ("~/.claude/settings.json", {"permissions": {"ask": ["Bash(touch:*)"]}}),
    "codex": ("~/.codex/rules/a.rules", 'prefix_rule(pattern=["touch"], decision="prompt")\n'),
    "grok": ("~/.grok/config.toml", {"permission": {"ask": ["Bash(touch *)"]}}),
}
ALLOW_TOUCH = {
    "claude": ("~/.claude/settings.json", {"permissions": {"allow": ["Bash", "mcp__lab"]}}),
    "codex": ("~/.codex/rules/a.rules", 'prefix_rule(pattern=["touch"], decision="allow")\n'),
    "grok": ("~/.grok/config.toml", {"permission": {"allow": ["Bash(touch *)"]}}),
}


@pytest.fixture(params=os.environ.get("CLIVET_CONTRACT_BUILDS", "").split() or clis.defaults())
def spec(request):
    return request.param


@pytest.fixture
def cli(spec):
    return spec.partition("@")[0]


@pytest.fixture
def lab(make_lab, spec):
    return make_lab(spec)


@pytest.fixture
def start(lab, cli):
    agents = []

    def start(**options):
        agents.append(Agent(lab, cli, **options))
        return agents[-1]

    yield start
    for agent in agents:
        agent.close()
        assert agent.of(s.Unknown) == []
    assert lab.model.errors == []


def last_request(lab):
    return [request for request in lab.model.requests if request.kind == "main"][-1]


def test_a_turn_gives_its_signals_in_order_and_the_session_resumes(start, lab, cli):
    lister = start()
    offer = run(lister.driver.models(lister.channel))
    others = [m for m in offer.models if m.id != offer.default_model and not m.hidden]
    model = next(m.id for m in others if "low" in m.efforts)
    options = {"tier": "work", "model": model, "effort": "low", "instructions": "Be a lark."}
    assert lab.model.requests == []
    settings = lab.path(SETTINGS[cli]).read_bytes()
    agent = start(**options).open()
    ended = agent.shell("echo $((6 * 7))")
    agent.wait(s.Idle)
    assert (ended.status, ended.model, ended.effort) == ("completed", model, "low")
    assert "42" in ended.text
    order = (s.TurnStarted, s.MessageRead, s.ToolStarted, s.ToolEnded, s.Text, s.TurnEnded, s.Idle)
    assert tuple(type(x) for x in agent.signals if type(x) in order) == order
    assert "echo" in agent.of(s.ToolStarted)[0].detail
    agent.close()
    log = sessions.find(cli, agent.session, lab.env).read()
    assert log.settled

    again = start(session=agent.session, **options).open()
    assert again.turn("And now?").text == "Done."
    request = last_request(lab)
    assert (request.model, request.effort, again.session) == (model, "low", agent.session)
    assert "6 * 7" in request.text and "Be a lark." in request.text
    assert lab.path(SETTINGS[cli]).read_bytes() == settings


def test_steers_join_the_turn_and_count_as_read_only_when_they_are(start, lab):
    agent = start().open()
    gate = agent.hold()
    steers = ("one plum", "one plum", "/model pear " + "梨" * 30_000)
    assert [agent.submit(text) for text in steers] == [True] * 3
    assert agent.read() == ["m1"]
    gate.release()
    agent.wait(s.Idle)
    assert agent.read() == ["m1", "m2", "m3", "m4"]
    assert len(agent.of(s.TurnEnded)) == 1
    assert last_request(lab).text.count("one plum") == 2
    assert "/model pear" in last_request(lab).text
    assert last_request(lab).text.count("梨") == 30_000


def test_a_message_sent_during_the_last_response_is_answered_before_idle(start, lab):
    lab.model.rules += [Rule(Say("Second."), when="latecomer"), Rule(Hold("reply"), when="ponder")]
    agent = start().open()
    agent.submit("ponder")
    lab.gate("reply").reach()
    agent.submit("latecomer")
    lab.gate("reply").release()
    agent.wait(s.Idle)
    assert sorted(agent.read()) == ["m1", "m2"]
    assert agent.of(s.TurnEnded)[-1].text.endswith("Second.")


def test_stop_ends_the_command_and_leaves_a_steer_unread(start, lab):
    agent = start().open()
    gate = agent.hold()
    agent.submit("Please run `touch late.txt`.")
    agent.stop()
    assert [ended.status for ended in agent.of(s.TurnEnded)] == ["aborted"]
    Deadline(30).until(lambda: not gate.waiting, "its end")  # While the CLI itself still runs.
    agent.close()
    assert agent.read() == ["m1"]
    assert len(agent.of(s.TurnStarted)) == 1
    assert "late.txt" not in last_request(lab).text


@pytest.mark.parametrize("reply", [Hold("reply"), Fail(400)], ids=["stopped", "failed"])
def test_a_steer_that_a_resume_remembers_is_not_due_again(start, lab, reply):
    lab.model.rules += [Rule(Say("Yes."), when="recollect"), Rule(reply, when="quince")]
    agent = start().open()
    gate = agent.hold()
    agent.submit("quince")
    gate.release()
    if isinstance(reply, Hold):
        lab.gate("reply").reach()
    else:
        agent.wait(s.TurnEnded)
    agent.close()
    assert agent.read() == ["m1", "m2"]
    start(session=agent.session).open().turn("recollect")
    assert last_request(lab).text.count("quince") == 1


def test_a_prompt_stopped_at_once_is_either_unread_or_remembered(start, lab):
    lab.model.rules += [Rule(Say("Yes."), when="recollect"), Rule(Hold("reply"), when="quince")]
    agent = start().open()
    agent.submit("quince")
    agent.close()
    assert [ended.status for ended in agent.of(s.TurnEnded)] == ["aborted"]
    opened = agent.of(s.SessionOpened)
    again = start(session=opened[0].session if opened else None).open()
    assert again.turn("recollect").text == "Yes."
    assert "quince" in last_request(lab).text or agent.read() == []


def test_commands_of_the_cli_stay_text_and_an_api_error_fails_the_turn(start, lab):
    lab.model.rules.append(Rule(Fail(400, "no such luck"), when="doomed"))
    agent = start().open()
    for text in (" /always-approve on", "/model", "!touch made.txt", "x" * 200_000 + " the end"):
        assert agent.turn(text).text == "Done."
        assert text.strip() in "".join(entry.text for entry in last_request(lab).news)
    ended = agent.turn("doomed")
    assert ended.status == "failed" and "no such luck" in ended.error
    assert agent.read() == ["m1", "m2", "m3", "m4", "m5"]


@pytest.mark.parametrize("choice", [{"model": "nonesuch"}, {"effort": "nonesuch"}], ids=str)
def test_an_unknown_model_or_effort_is_refused_with_the_list(start, lab, choice):
    with pytest.raises(UnknownModel, match=r"'nonesuch'; the models .*low"):
        start(**choice).open()
    assert lab.model.requests == []


def test_approvals_cover_one_request_and_a_denial_is_explained(start, lab, cli):
    lab.write(*ASK_FOR_TOUCH[cli])
    agent = start().open()
    agent.submit("Please run `touch yes.txt`.")
    assert "touch yes.txt" in agent.decide(True).detail
    agent.wait(s.TurnEnded)
    agent.submit("Please run `touch no.txt`.")
    agent.decide(False, "not on a Tuesday")
    assert agent.wait(s.TurnEnded).status == "completed"
    assert "not on a Tuesday" in last_request(lab).text
    agent.submit("Please run `touch yes.txt`.")
    asked = agent.wait(s.ApprovalAsked)
    agent.stop()
    assert agent.wait(s.ApprovalWithdrawn).request == asked.request
    assert [path.name for path in lab.workspace.glob("*.txt")] == ["yes.txt"]
    assert agent.of(s.Blocked) == []


def test_the_read_tier_changes_nothing_whatever_the_user_allows(start, lab, cli):
    marks = {
        "look": {"readOnlyHint": True},
        "both": {"readOnlyHint": True, "destructiveHint": True},
        "plain": {},
    }
    tools = [{"name": name, "annotations": mark} for name, mark in marks.items()]
    lab.add_mcp("lab", lab.mcp_stub("lab", tools))
    lab.write(*ALLOW_TOUCH[cli])
    if cli == "codex":
        approve = {"default_tools_approval_mode": "approve"}
        lab.write("~/.codex/config.toml", {"mcp_servers": {"lab": approve}})
    lab.model.rules += [
        Rule(Write("b.txt", "b"), when="scribble"),
        Rule(lambda groups: Mcp("lab", groups["tool"]), when=r"invoke-(?P<tool>\w+)"),
    ]
    agent = start(tier="read").open()
    for count, text in enumerate(
        ("Please run `touch a.txt`.", "scribble", "invoke-both", "invoke-plain"), 1
    ):
        assert agent.turn(text).status == "completed"
        assert (len(agent.of(s.Blocked)), len(agent.of(s.ToolStarted))) == (count, count), text
    agent.turn("invoke-look")
    trace = lab.path("~/mcp-lab.log")
    called = trace.read_text().split()[::4] if trace.exists() else []
    assert called == ([] if cli == "grok" else ["look"])
    assert "usage: dispatch" in agent.shell("dispatch --help").text
    assert agent.of(s.ApprovalAsked) == []
    agent.close()

    full = start(session=agent.session).open()
    full.turn("scribble")
    full.close()
    start(session=agent.session, tier="read").open().shell("touch a.txt")
    assert [path.name for path in lab.workspace.glob("*.txt")] == ["b.txt"]


def test_the_first_turn_has_a_slow_mcp_server_and_hears_of_a_broken_one(start, lab):
    stub = lab.mcp_stub("lab", [{"name": "act", "annotations": {"readOnlyHint": True}}])
    slow = ["-c", 'sleep 1.2; exec "$@"', "sh", stub.command, *stub.args]
    lab.add_mcp("lab", McpServer("sh", slow))
    lab.add_mcp("broken", McpServer(str(lab.home / "missing")))
    lab.model.rules.append(Rule(Mcp("lab", "act"), when="invoke-it"))
    agent = start().open()
    assert "act ran" in agent.turn("invoke-it").text
    while "MCP server broken did not load" not in agent.wait(s.Notice).text:
        pass  # The CLI may have warnings of its own.


def test_a_refusal_by_auto_mode_is_blocked_once(start, lab, cli):
    command = "rm victim.txt && python3 -V"
    call = {
        "claude": Tool("Bash", {"command": command}, flagged=True),
        "codex": Shell(command, arguments={"sandbox_permissions": "require_escalated"}),
        "grok": Shell(command),
    }
    lab.model.rules += [Rule(Verdict(False, "Too rash."), request=kind) for kind in JUDGES]
    lab.model.rules.append(Rule(call[cli], when="tidy-up"))
    victim = lab.write("victim.txt", "")
    agent = start(tier="work").open()
    assert agent.turn("tidy-up").status == "completed"
    assert ["rm victim.txt" in blocked.detail for blocked in agent.of(s.Blocked)] == [True]
    assert victim.exists()


@pytest.mark.parametrize("kind", ["command", "sub-agent"])
def test_background_work_holds_off_idle(start, lab, cli, kind):
    gate = lab.gate("work")
    child = Subagent(f"Please run `{gate.command}`.", background=True)
    reply = Shell(gate.command, background=True) if kind == "command" else child
    lab.model.rules.append(Rule(reply, when="delegate-it"))
    agent = start().open()
    agent.turn("delegate-it")
    gate.reach()
    assert agent.of(s.Background)[-1].work and not agent.of(s.Idle)
    gate.release()
    agent.wait(s.Idle)
    assert agent.of(s.Background)[-1].work == ()
    assert len(agent.of(s.TurnEnded)) == (1 if cli == "codex" else 2)  # Nothing wakes Codex.


def test_stop_ends_background_work_and_a_resume_answers_the_new_prompt(start, lab):
    gate = lab.gate("work")
    lab.model.rules += [
        Rule(Say("Afresh."), when="anew"),
        Rule(Shell(gate.command, background=True), when="delegate-it"),
    ]
    agent = start().open()
    agent.turn("delegate-it")
    gate.reach()
    agent.stop()
    Deadline(30).until(lambda: not gate.waiting, "its end")
    agent.close()
    assert len(agent.of(s.TurnStarted)) == 1
    assert start(session=agent.session).open().turn("anew").text == "Afresh."
