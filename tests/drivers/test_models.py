import asyncio

import pytest

from clivet_runtime.clis.driver import Catalogue, Model, UnknownModel
from clivet_runtime.clis.transport import AgentError, Closed, Refused
from tests.drivers.peer import Peer, in_a_loop


def entry(name, **more):
    efforts = [{"reasoningEffort": "low"}]
    return {"id": name, "model": name, "supportedReasoningEfforts": efforts, **more}


async def listed(cli, replies):
    peer = Peer(cli, replies)
    return await peer.driver.models(peer.channel)


@in_a_loop
async def test_every_page_is_read_and_a_circle_is_an_error():
    pages = {
        None: {"data": [entry("a", hidden=True)], "nextCursor": "2"},
        "2": {"data": [entry("b", isDefault=True, defaultReasoningEffort="low")]},
    }
    replies = {"model/list": lambda _, params: pages[params.get("cursor")]}
    models = (Model("a", (), ("low",), hidden=True), Model("b", (), ("low",), "low"))
    assert await listed("codex", replies) == Catalogue(models, "b", "low")
    pages["2"]["nextCursor"] = "2"
    with pytest.raises(AgentError, match="circles"):
        await listed("codex", replies)


@pytest.mark.parametrize(
    ("cli", "replies"),
    [("claude", {}), ("codex", {}), ("grok", {"_x.ai/models/list": {"result": {}}})],
)
@in_a_loop
async def test_an_empty_list_is_no_error(cli, replies):
    assert (await listed(cli, replies)).models == ()


@in_a_loop
async def test_claude_leaves_out_disabled_entries_and_gathers_aliases():
    entries = [
        {"value": "default", "resolvedModel": "m"},
        {"value": "opus", "resolvedModel": "m"},
        {"value": "gone", "resolvedModel": "g", "disabled": True},
    ]
    offer = await listed("claude", {"initialize": {"models": entries}})
    assert offer.models == (Model("m", ("default", "opus")),)


@in_a_loop
async def test_a_model_that_only_the_users_own_settings_name_is_accepted():
    custom = {"models": [{"value": "mine", "description": "Custom model"}]}
    cases = [
        ("claude", {"initialize": custom}, {"get_settings": {"effective": {"model": "mine"}}}),
        ("codex", {}, {"config/read": {"config": {"model": "mine"}}}),
    ]
    for cli, replies, settings in cases:
        await Peer(cli, replies | settings, model="mine").open()
        with pytest.raises(UnknownModel):
            await Peer(cli, replies, model="mine").open()


@in_a_loop
async def test_a_refusal_an_exit_and_silence_are_told_apart():
    with pytest.raises(Refused, match="model/list was refused: sign in first"):
        await listed("codex", {"model/list": Exception("sign in first")})
    silent = Peer("grok")
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(silent.driver.models(silent.channel), 0.01)
    gone = Peer("grok", {})
    gone.replies.clear()
    gone.output.feed_eof()
    with pytest.raises(Closed):
        await gone.driver.models(gone.channel)
