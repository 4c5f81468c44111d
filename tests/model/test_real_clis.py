from contextlib import closing

from clivet.deadline import Deadline
from clivet.model import Fail, Hold, Mcp, Read, Rule, Say, Subagent, Write
from clivet.probe import Starter
from tests.lab.printing import one_turn


def test_each_reply_reaches_the_clis_own_tool(make_lab, each_cli):
    rules = [
        Rule(Read("in.txt"), when="Begin"),
        Rule(lambda found: Mcp("stub", "note", found), when=r"word is (?P<word>\w+)"),
        Rule(Write("out.txt", "one\ntwo\n"), when="note ran with"),
    ]
    lab = make_lab(each_cli, rules=rules)
    lab.write("in.txt", "The word is plover")
    lab.add_mcp(
        "stub", lab.mcp_stub("stub", [{"name": "note", "annotations": {"readOnlyHint": True}}])
    )
    done = one_turn(lab, each_cli, "Begin.")
    assert done.returncode == 0, done.stderr
    assert lab.path("~/mcp-stub.log").read_text() == 'note ran with {"word": "plover"}\n'
    assert lab.path("out.txt").read_text() == "one\ntwo\n"
    assert (lab.model.errors, lab.model.refused) == ([], [])


def test_a_native_sub_agent_asks_under_its_own_id(make_lab, each_cli):
    def once_the_child_has_asked(request):
        return lab.model.wait_for(lambda asked: asked.news[-1:] and is_child(asked))

    def is_child(request):
        return request.kind == "main" and "Begin" not in request.text

    rules = [
        Rule(Subagent("Say hello."), when="Begin"),
        Rule(Say("Bye."), recall="Begin", applies=once_the_child_has_asked),
    ]
    lab = make_lab(each_cli, rules=rules)
    one_turn(lab, each_cli, "Begin.")
    parent, child = (lab.model.wait_for(lambda r: r.kind == "main"), lab.model.wait_for(is_child))
    assert child.session not in (None, parent.session)
    assert child.parent in (None, parent.session)


def test_a_scripted_failure_fails_the_turn(make_lab, each_cli):
    lab = make_lab(each_cli, rules=[Rule(Fail(400, "no plovers"))])
    done = one_turn(lab, each_cli, "Begin.")
    assert done.returncode != 0
    assert "no plovers" in done.stdout + done.stderr


def test_a_prompt_that_was_interrupted_is_no_longer_news(make_lab, each_cli):
    lab = make_lab(each_cli, rules=[Rule(Hold("reply"), when="First")])
    client = lab.start_daemon()
    client.spawn(each_cli, "First", name="child", tier="full")
    lab.gate("reply").reach()
    client.cancel("child")
    client.send("child", "Second")
    asked = lab.model.wait_for(lambda request: request.kind == "main" and "Second" in request.text)
    assert not [entry for entry in asked.news if "First" in entry.text]


def test_a_compaction_works_at_once_and_makes_no_old_prompt_news(make_lab, each_cli):
    lab = make_lab(each_cli)
    with closing(Starter(lab.builds[each_cli], lab, Deadline(300))) as raw:
        cli = raw()
        cli.run("echo ran >> runs; echo plo''ver")
        cli.run("echo ran >> runs")
        assert cli.heard("plover")
        if each_cli == "codex":
            cli.call("thread/compact/start", threadId=cli.session)
            cli.finish()
        else:
            cli.turn("/compact")
        cli.turn("Go on.")
        assert cli.heard("the scripted model's summary")
        assert not cli.heard("plover")
    assert [request.kind for request in lab.model.requests].count("compaction") == 1
    assert lab.path("runs").read_text().split() == ["ran"] * 2


def test_a_prompt_is_answered_once_whenever_a_compaction_comes(make_lab, each_cli):
    lab = make_lab(each_cli)
    lab.write("~/.codex/config.toml", {"model_auto_compact_token_limit": 3000})
    lab.env["GROK_AUTO_COMPACT_THRESHOLD_PERCENT"] = "2"
    lab.env["CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"] = "0.3"
    with closing(Starter(lab.builds[each_cli], lab, Deadline(300))) as raw:
        cli = raw()
        cli.turn("Hello.")
        cli.turn(f"{'A long prompt. ' * 1400}Please run `echo before >> runs`.")
        cli.run("echo during >> runs; seq 4000")
    assert "compaction" in [request.kind for request in lab.model.requests]
    assert lab.path("runs").read_text().split() == ["before", "during"]
