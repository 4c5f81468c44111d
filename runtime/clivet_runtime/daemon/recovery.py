"""Putting right what a daemon that died left half done."""

from clivet_runtime.daemon import native
from clivet_runtime.daemon.core import Core


def recover(core: Core) -> None:
    """Call it once the tasks' processes are gone, so that their logs are final."""
    with core.ledger.change():
        for task in core.store.working():
            # A CLI logs the end of a turn a moment before the daemon can save it.
            ended = native.unseen_result(task, core.store.count_completed(task.id))
            task.mark = native.mark(task)
            core.store.update(task)
            if ended:
                core.turns(task.id).recover(ended)
        core.tasks.interrupt_all("the daemon ended while it was working")
