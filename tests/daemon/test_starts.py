"""Starts that fail, and trying again."""

import pytest

from tests.daemon.rig import PATIENCE, finished, kinds

# The CLI exits with `said` on its first `times` starts.
COLLIDING = """
from clivet_runtime.daemon import agent
agent._COLLISION_PAUSES_SECS = [{pause}] * 3
usual, starts = Puppeteer.command, iter(range({times}, -99, -1))
dies = [sys.executable, "-IS", "-c", "raise SystemExit({said!r})"]
Puppeteer.collision = "the home is being set up"
Puppeteer.command = lambda self: dies if next(starts) > 0 else usual(self)
listed = Puppeteer.models
async def models(self, channel):
    await self.open(channel)
    return await listed(self, channel)
Puppeteer.models = models
"""


def colliding(rig, times, said="Error: the home is being set up", pause=0):
    return rig.start(patch=COLLIDING.format(times=times, said=said, pause=pause))


def test_a_start_that_collides_is_made_again_unseen(rig):
    client = colliding(rig, times=3)
    id = finished(client, "once")
    assert (client.result(id)["body"], kinds(client.inbox())) == ("once", ["result"])


def test_so_is_a_listing_of_models(rig):
    assert colliding(rig, times=2).models("codex")


@pytest.mark.parametrize(("times", "said"), [(4, "the home is being set up"), (1, "no sign-in")])
def test_a_lasting_or_other_failure_is_reported(rig, times, said):
    client = colliding(rig, times, said)
    assert said in client.status(finished(client, "hi"))["error"]


def test_a_cancel_ends_the_wait_for_another_start(rig):
    client = colliding(rig, times=1, pause=3600)
    id = client.spawn("codex", "hi")["id"]
    client.until(id, lambda status: status["process"], PATIENCE)
    assert client.cancel(id)["done"]
    assert rig.agents() == []


def test_a_failed_task_takes_the_environment_that_its_owner_has_mended(rig):
    rig.start()
    id = finished(rig.client(KEY="wrong"), "fail bad key")

    def resumed_by(client, text):
        client.send(id, text)
        client.settle(id, PATIENCE)
        return client.result(id, force=True)["body"]

    stranger = rig.client("grok:other", KEY="theirs")
    assert "wrong" in resumed_by(stranger, "environment KEY")
    resumed_by(stranger, "fail bad key")
    assert "right" in resumed_by(rig.client(KEY="right"), "environment KEY")
