"""Putting right what a daemon that died left half done."""

from clivet_runtime.daemon import native
from clivet_runtime.daemon.core import Core


def recover(core: Core) -> None:
    """Call it once the tasks' processes are gone, so that their logs are final."""
    with core.ledger.change():
        for task in core.store.working():
            task.mark = native.mark(task)
            core.store.update(task)
            # A CLI logs the end of a turn before the daemon hears of it, and dies a moment later.
            for ended in native.unseen_results(task, core.store.count_completed(task.id)):
                core.turns(task.id).recover(ended)
        core.tasks.interrupt_all("the daemon ended while it was working")
