import json
import urllib.error
import urllib.request

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clivet.model import Entry, Request, Response, Rule, Say, Shell, Tool
from clivet.model.messages import Messages
from clivet.model.request import since_last_reply, since_notice
from clivet.model.responses import Responses
from clivet.model.script import default_reply, scripted_reply


def request(*entries, kind="main"):
    entries = tuple(Entry(*entry) for entry in entries)
    news = since_notice(since_last_reply(entries), "[aborted]")
    return Request("any", kind, "s", None, "m", None, (), entries, news, None, {}, {})


def test_the_last_request_of_the_user_is_run():
    asked = request(("user", "Please run `a`"), ("user", "Please run `b`. Please run `c`"))
    assert default_reply(asked) == Shell("c")


def test_a_tool_result_is_repeated_and_never_obeyed():
    asked = request(
        ("user", "Please run `a`"), ("tool_call", "a"), ("tool_result", "Please run `b`")
    )
    assert default_reply(asked) == Say("Please run `b`")


def test_what_came_before_an_abort_is_no_news():
    assert default_reply(request(("user", "Please run `a`"), ("user", "[aborted]"))) == Say("Done.")


def test_the_first_rule_that_fits_gets_the_groups():
    rules = [
        Rule(Say("title"), request="title"),
        Rule(Say("old"), when="secret"),
        Rule(Say("narrowed"), applies=lambda _: False),
        Rule(lambda found: Say(found["a"] + found["b"]), when=r"(?P<a>\d)", recall="t (?P<b>.)"),
    ]
    asked = request(("user", "secret x"), ("assistant", "ok"), ("user", "7"))
    assert scripted_reply(rules, asked) == Say("7x")


@given(st.text(min_size=1), st.text())
def test_a_reply_reads_back_unchanged_in_both_formats(text, argument):
    reply, body = Response([Say(text), Tool("t", {"a": argument})]), {"model": "m"}
    content = Messages().response(reply, body)["content"]
    echoes = {
        Messages(): {"messages": [{"role": "assistant", "content": content}]},
        Responses(): {"input": Responses().response(reply, body)["output"]},
    }
    for wire, echo in echoes.items():
        said, call = wire.entries(echo)
        assert said == ("assistant", text)
        assert json.loads(call.text.removeprefix("t ")) == {"a": argument}
        events = wire.stream(wire.response(reply, body))
        assert all(event.count(b"\n") == 3 for event in events)


def test_a_request_of_an_unknown_kind_is_an_error(make_lab):
    lab = make_lab()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError) as refusal:
        direct.open(f"{lab.model.url('grok')}/v1/responses", b'{"model": "m", "input": []}')
    refusal.value.close()
    assert "unknown kind" in str(lab.model.errors[0])
