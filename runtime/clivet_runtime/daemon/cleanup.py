"""Deleting old tasks. The CLIs' own sessions are never touched."""

from collections.abc import Iterable, Sequence

from clivet_runtime.daemon.ledger import Ledger, Processes
from clivet_runtime.daemon.records import Task

DAY_SECS = 24 * 3600
KEPT_DAYS = 30


def candidates(ledger: Ledger, days: float, named: Sequence[str] = ()) -> list[Task]:
    """The tasks that have been quiet that long and hold nothing unread, children first."""
    old = ledger.store.disposable(ledger.clock() - days * DAY_SECS, named)
    return sorted(old, key=lambda task: task.parent is None)


def delete(ledger: Ledger, processes: Processes, tasks: Iterable[Task]) -> list[str]:
    """Delete those candidates that have not changed since, and have no child left."""
    store, deleted = ledger.store, []
    with ledger.change():
        for task in tasks:
            if store.task(task.id) == task and not (
                processes.alive(task.id) or store.children(task.id)
            ):
                store.delete(task.id)
                deleted.append(task.id)
    return deleted
