"""Sequences that the recorded story does not hold, built from its records' forms."""

import json

import pytest

from clivet_runtime import clis
from clivet_runtime.sessions import Damage, Header


def read(cli, *records):
    damage = Damage()
    lines = [json.dumps(record).encode() + b"\n" for record in records]
    events = list(clis.get(cli).sessions.format.parse([lines], Header(), damage))
    assert damage == Damage()
    return [(event.turn, event.kind, event.status or event.text) for event in events]


def prompt(*texts, **fields):
    content = [{"type": "text", "text": text} for text in texts]
    return {"type": "user", "message": {"content": content}, "promptSource": "sdk", **fields}


def reply(id, block, stop="end_turn", model="m"):
    message = {"id": id, "model": model, "content": [block], "stop_reason": stop}
    return {"type": "assistant", "message": message}


def text(words):
    return {"type": "text", "text": words}


def test_claude_ends_a_turn_once_after_the_last_block_of_its_reply():
    thought = {"type": "thinking", "thinking": "hm"}
    assert read(
        "claude", prompt("q"), *(reply("r", b) for b in (thought, text("a"), text("b")))
    ) == [
        (1, "user", "q"),
        (1, "assistant", "a"),
        (1, "assistant", "b"),
        (1, "turn_end", "completed"),
    ]


def test_claude_goes_on_in_the_same_turn_after_a_stop_hook():
    feedback = {"type": "user", "isMeta": True, "message": {"content": "Go on"}}
    events = read("claude", prompt("q"), reply("r1", text("a")), feedback, reply("r2", text("b")))
    assert [event[:2] for event in events[2:]] == [(1, "assistant"), (1, "turn_end")]


def test_claude_gives_a_killed_turn_no_end():
    call = reply("r", {"type": "tool_use", "id": "c", "name": "Bash", "input": {}}, "tool_use")
    filler = reply("s", text("No response requested."), "stop_sequence", "<synthetic>")
    events = read("claude", prompt("q"), call, filler, prompt("again"), reply("t", text("a")))
    assert [event for event in events if event[1] == "turn_end"] == [(2, "turn_end", "completed")]


@pytest.mark.parametrize(
    "words", ["[Request interrupted by user]", "<command-name>x", "<task-notification>"]
)
def test_a_prompt_cannot_pass_for_one_of_claudes_own_records(words):
    assert read("claude", prompt(words)) == [(1, "user", words)]


def test_claude_splits_messages_that_waited_together_and_drops_added_context():
    record = prompt("<ide_opened_file>x</ide_opened_file>", "one\n", "two")
    assert read("claude", record) == [(1, "user", "one\n"), (1, "user", "two")]


def test_claude_keeps_both_branches_of_two_writers_once_each():
    shared = [prompt("q", uuid="1"), reply("r", text("a")) | {"uuid": "2"}]
    branches = [prompt(words, uuid=words, parentUuid="2") for words in ("left", "right")]
    events = read("claude", *shared, *branches, *shared)
    assert [event[2] for event in events] == ["q", "a", "completed", "left", "right"]


def update(name, stream=None, **fields):
    params = {"update": {"sessionUpdate": name, **fields}, "_meta": {"streamStartMs": stream}}
    return {"params": params}


def test_grok_joins_the_chunks_of_one_reply_but_not_two_replies():
    chunks = [(1, "a"), (1, "b"), (2, "c")]
    records = [update("agent_message_chunk", stream, content=text(s)) for stream, s in chunks]
    assert read("grok", *records) == [(1, "assistant", "ab"), (1, "assistant", "c")]


def test_grok_counts_no_turn_for_a_slash_command():
    command = update("user_message_chunk", content=text("/compact"), _meta={"hostTurn": True})
    assert read("grok", command, update("turn_completed", stop_reason="end_turn")) == []


def test_grok_tells_of_a_rewind_and_counts_the_prompt_that_is_sent_again():
    first = update("user_message_chunk", content=text("q"), _meta={"promptIndex": 0})
    assert read("grok", first, update("rewind_marker", target_prompt_index=0), first) == [
        (1, "user", "q"),
        (1, "notice", "Rewound to before prompt 1"),
        (2, "user", "q"),
    ]


def item(**payload):
    return {"type": "response_item", "payload": payload}


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ("Chunk ID: 1\nWall time: 0 seconds\nProcess exited with code 0\nOutput:\n", "completed"),
        ("Wall time: 0 seconds\nProcess exited with code 2\nOutput:\nExit code: 0", "failed"),
        ("Wall time: 1 seconds\naborted by user", "aborted"),
        ("approval policy is Never; reject command", "failed"),
    ],
)
def test_codex_judges_a_command_by_its_report_and_not_by_what_it_printed(output, status):
    call = item(type="function_call", name="exec_command", call_id="c", arguments='{"cmd":"x"}')
    result = item(type="function_call_output", call_id="c", output=output)
    assert read("codex", call, result) == [(1, "tool_call", "x"), (1, "tool_result", status)]


def test_codex_tells_a_parents_message_from_a_childs_report():
    down = item(type="agent_message", author="/root", recipient="/root/a", content=[text("do")])
    up = item(type="agent_message", author="/root/a/b", recipient="/root/a", content=[text("did")])
    assert read("codex", down, up) == [(1, "user", "do"), (1, "notice", "did")]
