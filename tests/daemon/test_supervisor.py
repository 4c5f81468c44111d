import asyncio
import os
from types import SimpleNamespace

from clivet_runtime.config import Config
from clivet_runtime.daemon import supervisor
from clivet_runtime.daemon.changes import Changes


def test_a_sandbox_is_still_known_while_the_tasks_next_run_waits_for_it(world, monkeypatch):
    def ending_run(around, task, previous):
        agent = None if previous else SimpleNamespace(pid=os.getppid())
        life = asyncio.get_running_loop().create_future()
        return type("Run", (), {"agent": agent, "life": life, "turns": world.turns[task]})()

    async def confining():
        launcher = SimpleNamespace(folders=None)
        runs = supervisor.Supervisor(world.core.ledger, launcher, Changes(), Config(), lambda: None)
        runs.wake(id)
        runs.wake(id)
        assert runs.runs[id].agent is None
        return runs.confining(os.getpid())

    id = world.done(sandbox=True)
    monkeypatch.setattr(supervisor, "Run", ending_run)
    assert asyncio.run(confining()) == id
