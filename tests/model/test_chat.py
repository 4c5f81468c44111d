"""The Chat Completions format, as a client puts its stream back together."""

import json

from clivet.model import Response, Say, Think, Tool
from clivet.model.chat import ChatCompletions

WIRE = ChatCompletions()
REPLY = Response([Think("Hm"), Say("Two "), Say("calls"), Tool("a", {"x": "é"}), Tool("b", "{bad")])


def choices(events):
    chunks = (json.loads(event.removeprefix(b"data: ")) for event in events)
    return [choice for chunk in chunks for choice in chunk.get("choices", ())]


def test_a_request_is_read_in_the_shared_terms():
    said = WIRE.response(REPLY, {"model": "m"})["choices"][0]["message"]
    body = {
        "messages": [
            {"role": "developer", "content": "Be brief."},
            {"role": "user", "content": [{"type": "image_url"}, {"type": "text", "text": "Go"}]},
            said,
            {"role": "tool", "tool_call_id": "c", "content": "ran"},
        ],
        "tools": [{"type": "function", "function": {"name": "a"}}],
        "reasoning_effort": "low",
    }
    assert list(WIRE.entries(body)) == [
        ("system", "Be brief."),
        ("user", "Go"),
        ("assistant", "Two calls"),
        ("tool_call", 'a {"x": "é"}'),
        ("tool_call", "b {bad"),
        ("tool_result", "ran"),
    ]
    assert (list(WIRE.tools(body)), WIRE.effort(body)) == (["a"], "low")


def test_a_stream_holds_the_whole_message_and_then_its_end():
    *events, last = WIRE.stream(WIRE.response(REPLY, {"model": "m"}))
    deltas = [choice["delta"] for choice in choices(events)]
    calls = [call for delta in deltas for call in delta.get("tool_calls", ())]
    assert "".join(delta.get("content", "") for delta in deltas) == "Two calls"
    assert "".join(delta.get("reasoning_content", "") for delta in deltas) == "Hm"
    assert [(call["index"], call["function"]["name"]) for call in calls] == [(0, "a"), (1, "b")]
    assert (choices(events)[-1]["finish_reason"], last) == ("tool_calls", b"data: [DONE]\n\n")


def test_a_broken_stream_never_says_that_it_has_finished():
    reply = Response([Say("Half")], cut="inside")
    sent = choices(WIRE.broken_stream(WIRE.response(reply, {"model": "m"}), reply))
    assert sent[-1]["delta"] == {"content": "Half"}
    assert not any(choice["finish_reason"] for choice in sent)
