"""Putting right what a daemon that died left half done."""

from dataclasses import replace

from clivet_runtime.daemon import native
from clivet_runtime.daemon.core import Core
from clivet_runtime.daemon.folders import Folders


def recover(core: Core, folders: Folders) -> None:
    """Call it once the tasks' processes are gone, so that their logs are final."""
    with core.ledger.change():
        for task in core.store.working():
            task.mark = native.mark(task)
            core.store.update(task)
            # A CLI logs the end of a turn before the daemon hears of it, and dies a moment later.
            logged = replace(task, log_home=folders.log_home(task.id)) if task.sandbox else task
            forked = core.store.setup(task.id).fork is not None
            for ended in native.unseen_results(logged, core.store.count_answers(task.id), forked):
                core.turns(task.id).recover(ended)
        core.tasks.interrupt_all("the daemon ended while it was working")
