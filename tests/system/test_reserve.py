"""The spare keeper."""

import asyncio
from contextlib import closing

import psutil
import pytest

from clivet_runtime.system import processes
from tests.system.helpers import ENV, PATIENCE, living, popen, posix_only, python, survivors

pytestmark = posix_only


@pytest.fixture
def keepers():
    before = psutil.Process().children()
    return lambda: [child for child in living(psutil.Process().children()) if child not in before]


async def keeper_of_a_start(reserve):
    tree = await processes.start(["cat"], ".", ENV, reserve=reserve)
    keeper = psutil.Process(tree.pid).parent()
    tree.stdin.close()
    assert await tree.wait() == 0
    return keeper


def test_a_start_takes_the_spare_and_another_follows(monkeypatch, keepers):
    monkeypatch.setattr("clivet_runtime.system.posix.reserve._REFILL_SECS", 0)

    async def main():
        with closing(processes.Reserve()) as reserve:
            used = []
            for _ in range(3):
                (spare,) = keepers()
                used.append(await keeper_of_a_start(reserve))
                assert used[-1] == spare
        assert len(set(used)) == 3
        assert keepers() == []

    asyncio.run(main())


def test_starts_need_no_spare_and_survive_a_dead_one(keepers):
    async def main():
        with closing(processes.Reserve()) as reserve:
            (spare,) = keepers()
            spare.kill()
            assert survivors([spare]) == []
            used = await asyncio.gather(*(keeper_of_a_start(reserve) for _ in range(3)))
        assert len({spare, *used}) == 4
        assert keepers() == []

    asyncio.run(main())


def test_the_spare_goes_with_its_owner():
    code = "from clivet_runtime.system.processes import Reserve; kept = Reserve(); input('\\n')"
    with popen(python(code)) as owner:
        owner.stdout.readline()
        (spare,) = psutil.Process(owner.pid).children()
        owner.kill()
        owner.wait(PATIENCE)
    assert survivors([spare]) == []
