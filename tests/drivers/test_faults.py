"""Races and faults that the real CLIs do not show on demand."""

import asyncio

import pytest

from clivet import clis
from clivet_runtime.agents import base
from clivet_runtime.clis import signals as s
from clivet_runtime.clis.transport import AgentError, Closed
from tests.drivers.peer import GROK_MODELS, Peer, in_a_loop


def codex_turns():
    """Replies that start the turns t1, t2 and so on."""

    def start(peer, _):
        turn = {"id": f"t{sum(m.get('method') == 'turn/start' for m in peer.received)}"}
        peer.notify("turn/started", threadId="s", turn=turn)
        return {"turn": turn}

    return {"turn/start": start, "turn/steer": {}}


def end_codex_turn(peer, turn):
    peer.notify("turn/completed", threadId="s", turn={"id": turn, "status": "completed"})


def grok_update(peer, kind, **fields):
    peer.notify("session/update", sessionId="s", update={"sessionUpdate": kind, **fields})


@pytest.mark.parametrize("cli", clis.defaults())
@in_a_loop
async def test_an_unknown_message_is_reported_once_and_the_stream_goes_on(cli):
    peer = await Peer(cli).open()
    for _ in range(2):
        peer.say({"type": "novelty", "method": "novelty"})
        peer.output.feed_data(b"a stray line\n")
    peer.output.feed_eof()
    await peer.channel.closed()
    assert peer.of(s.Unknown) == [s.Unknown("novelty"), s.Unknown("unparsed")]


@pytest.mark.parametrize("cli", clis.defaults())
@in_a_loop
async def test_a_cli_that_exits_fails_the_submit_and_can_still_be_stopped(cli):
    peer = await Peer(cli).open()
    peer.output.feed_eof()
    with pytest.raises(Closed):
        await peer.driver.submit("m1", "Hello.")
    await peer.driver.stop()
    assert peer.of(s.MessageRead) == []


@in_a_loop
async def test_a_known_message_in_a_new_form_fails_loudly():
    peer = await Peer("codex").open()
    peer.notify("turn/completed", threadId="s")
    with pytest.raises(AgentError, match=r"cannot read.*turn/completed"):
        await peer.channel.closed()


@in_a_loop
async def test_claude_settings_stay_out_of_the_trace():
    peer = await Peer("claude", {"get_settings": {"effective": {"env": "sesame"}}}).open()
    assert "get_settings" in str(peer.trace) and "sesame" not in str(peer.trace)


@in_a_loop
async def test_claude_answers_with_its_text_when_the_result_is_empty():
    peer = await Peer("claude").open()
    content = [{"type": "text", "text": "Half an emoji: \ud83d"}]
    peer.say({"type": "assistant", "message": {"content": content}})
    peer.say({"type": "result", "is_error": False, "result": ""})
    await peer.settled()
    assert peer.of(s.TurnEnded)[0].text == "Half an emoji: \ufffd"


@in_a_loop
async def test_a_codex_steer_saved_but_never_answered_opens_the_next_turn():
    peer = await Peer("codex", codex_turns()).open()
    await peer.driver.submit("m1", "First.")
    assert await peer.driver.submit("m2", "Second.")
    item = {"type": "userMessage", "id": "i", "clientId": "m2"}
    peer.notify("item/completed", threadId="s", item=item)
    end_codex_turn(peer, "t1")
    await peer.settled()
    assert (peer.of(s.MessageRead), peer.of(s.Idle)) == ([s.MessageRead("m1")], [])
    assert "my last message" in peer.received[-1]["params"]["input"][0]["text"]
    assert str(peer.received).count("Second.") == 1
    end_codex_turn(peer, "t2")
    await peer.settled()
    assert [type(x) for x in peer.signals[-3:]] == [s.MessageRead, s.TurnEnded, s.Idle]


@in_a_loop
async def test_a_codex_steer_that_loses_the_race_starts_a_turn_once():
    def too_late(peer, _):
        end_codex_turn(peer, "t1")
        return Exception("no active turn to steer")

    peer = await Peer("codex", codex_turns() | {"turn/steer": too_late}).open()
    await peer.driver.submit("m1", "First.")
    assert not await peer.driver.submit("m2", "Second.")
    await peer.settled()
    assert (len(peer.of(s.TurnStarted)), peer.of(s.Idle)) == (2, [])


@in_a_loop
async def test_codex_is_not_idle_between_a_turn_that_refused_a_steer_and_the_next():
    refusal = Exception("no active turn to steer")
    replies = {"turn/steer": lambda *_: refusal, "turn/start": {"turn": {"id": "t2"}}}
    peer = await Peer("codex", replies).open()
    peer.notify("turn/started", threadId="s", turn={"id": "t1"})
    await peer.settled()
    second = asyncio.create_task(peer.driver.submit("m2", "Second."))
    await peer.settled()
    end_codex_turn(peer, "t1")
    await peer.settled()
    assert (peer.received[-1]["method"], peer.of(s.Idle)) == ("turn/start", [])
    peer.notify("turn/started", threadId="s", turn={"id": "t2"})
    assert not await second


@in_a_loop
async def test_codex_reports_a_reroute_for_its_turn_alone():
    peer = await Peer("codex", codex_turns()).open()
    for turn in ("t1", "t2"):
        await peer.driver.submit(turn, "Hello.")
        if turn == "t1":
            peer.notify("model/rerouted", threadId="s", toModel="other")
        end_codex_turn(peer, turn)
        await peer.settled()
    assert [ended.model for ended in peer.of(s.TurnEnded)] == ["other", "m"]


@in_a_loop
async def test_a_grok_prompt_cancelled_before_it_is_in_the_history_stays_unread():
    peer = await Peer("grok").open()
    submitted = asyncio.create_task(peer.driver.submit("m1", "Hello."))
    await peer.settled()
    key = peer.received[-1]["params"]["_meta"]["promptId"]
    peer.notify("_x.ai/queue/changed", sessionId="s", runningPromptId=key)
    await submitted
    grok_update(peer, "turn_completed", prompt_id=key, stop_reason="cancelled")
    await peer.settled()
    assert (len(peer.of(s.TurnEnded)), peer.of(s.MessageRead)) == (1, [])


@in_a_loop
async def test_grok_is_not_idle_between_two_wake_ups():
    peer = await Peer("grok").open()
    for task in "ab":
        grok_update(peer, "task_completed", task_snapshot={"task_id": task}, will_wake=True)
    for task in "ab":
        assert peer.of(s.Idle) == []
        peer.notify("_x.ai/queue/changed", sessionId="s", runningPromptId=f"task-completed-{task}")
        grok_update(peer, "turn_completed", stop_reason="end_turn")
        await peer.settled()
    assert peer.of(s.Idle) == [s.Idle()]


@in_a_loop
async def test_a_wake_up_that_never_comes_ends_in_idle(monkeypatch):
    monkeypatch.setattr(base, "WAKE_SECS", 0.01)
    idle = asyncio.Event()
    peer = await Peer("grok", emit=lambda x: type(x) is s.Idle and idle.set()).open()
    peer.notify("_x.ai/queue/changed", sessionId="s", runningPromptId="p")
    grok_update(peer, "task_completed", task_snapshot={"task_id": "t"}, will_wake=True)
    grok_update(peer, "turn_completed", stop_reason="end_turn")
    await idle.wait()


@pytest.mark.parametrize(
    ("cli", "replies", "cause"),
    [
        ("codex", {}, "read-only permission profile"),
        ("grok", {"initialize": {}}, "cannot gate"),
        (
            "grok",
            {
                "session/new": {
                    "models": GROK_MODELS
                    | {"availableModels": [{"modelId": "m", "_meta": {"agentType": "codex"}}]}
                }
            },
            "codex harness",
        ),
    ],
)
@in_a_loop
async def test_a_read_tier_that_cannot_be_given_is_refused(cli, replies, cause):
    with pytest.raises(AgentError, match=cause):
        await Peer(cli, replies, tier="read").open()


@in_a_loop
async def test_each_cause_of_a_refusal_gives_the_model_its_own_reason():
    async def reason(kinds, **options):
        peer = await Peer("grok", **options).open()
        call = {"toolCallId": "c", "title": "write", "rawInput": {}}
        choices = [{"kind": kind, "optionId": kind} for kind in kinds]
        params = {"toolCall": call, "options": choices}
        peer.say({"id": 0, "method": "session/request_permission", "params": params})
        await peer.settled()
        result = peer.received[-1]["result"]
        assert result["outcome"]["optionId"] == "reject_once"
        return result["_meta"]["followup_message"]

    def broken(signal):
        if type(signal) is s.ApprovalAsked:
            raise OSError("the disk is full")

    both = ("allow_once", "reject_once")
    assert "read-only" in await reason(both, tier="read")
    assert "could not reach an approver: the disk is full" in await reason(both, emit=broken)
    assert "just once" in await reason(("allow_always", "reject_once"))
