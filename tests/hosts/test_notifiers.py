import asyncio
import itertools
from types import SimpleNamespace

import pytest

from clivet_runtime.errors import DispatchError
from clivet_runtime.hosts import notifiers as module
from clivet_runtime.hosts.notifiers import Notifiers, Pace

CALLER = "codex:t1"


@pytest.fixture
def served(monkeypatch):
    """`served(notifier)` is a `Notifiers` that uses it for CALLER, who has news."""

    def make(notifier, **pace):
        monkeypatch.setattr("clivet_clis.codex.host_notifier.notifier", lambda *_: notifier)
        mailbox = SimpleNamespace(lock=asyncio.Lock(), headlines=lambda: ["news"])
        notifiers = Notifiers(lambda _: mailbox, None, Pace(merge=0, **pace))
        notifiers.restore([CALLER])
        return notifiers

    return make


def test_changes_close_together_make_one_announcement(served):
    async def scene():
        announced = []

        async def announce():
            announced.append(True)

        notifiers = served(SimpleNamespace(announce=announce))
        notifiers.changed(CALLER)
        notifiers.changed(CALLER)
        assert notifiers.busy
        while notifiers.busy:
            await asyncio.sleep(0)
        return announced

    assert asyncio.run(scene()) == [True]


def test_retries_back_off_from_30_s_to_10_minutes_and_start_over_once_caught_up(
    served, monkeypatch
):
    waits = []

    async def back_off(self, caller, again, seconds):
        waits.append(seconds)
        again.set()

    monkeypatch.setattr(module.Notifiers, "_back_off", back_off)
    outcomes = itertools.chain(
        [DispatchError("gone")] * 7, [True, KeyError("turn"), False, OSError(), False]
    )

    async def announce():
        if isinstance(outcome := next(outcomes), Exception):
            raise outcome
        return outcome

    async def scene():
        notifiers = served(SimpleNamespace(announce=announce))
        for _ in range(2):
            notifiers.changed(CALLER)
            while notifiers.busy:
                await asyncio.sleep(0)

    asyncio.run(scene())
    assert waits == [30, 60, 120, 240, 480, 600, 600, 600, 30]


def test_a_silent_host_holds_up_neither_spawn_nor_inbox_nor_the_daemons_exit(served):
    def silence(*_):
        return asyncio.Event().wait()

    async def scene():
        notifier = SimpleNamespace(attach=silence, announce=silence, give_way=silence)
        notifiers = served(notifier, limit=0.01)
        while notifiers.busy:
            await asyncio.sleep(0.001)
        assert "gave no answer" in await notifiers.receipt(CALLER, "codex", {"HOME": "h"})
        assert await notifiers.withheld(CALLER) is None
        await notifiers.close()

    asyncio.run(scene())
