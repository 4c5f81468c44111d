"""Deleting old tasks. The CLIs' own sessions are never touched."""

from clivet_runtime.daemon.ledger import Ledger, Processes

DAY_SECS = 24 * 3600
KEPT_DAYS = 30


def collect(ledger: Ledger, processes: Processes, days: float) -> list[str]:
    """Delete the tasks that have been quiet that long and hold nothing of value."""
    store = ledger.store
    before = ledger.clock() - days * DAY_SECS
    old = [
        task
        for task in store.disposable(before)
        if not processes.alive(task.id)
        and not (task.sandbox and ledger.files.has_unlanded_changes(task.id))
    ]
    deleted = []
    with ledger.change():
        for task in sorted(old, key=lambda task: task.parent is None):
            if not store.children(task.id):
                store.delete(task.id)
                deleted.append(task.id)
        store.forget(before)
    for id in deleted:
        ledger.files.remove(id)
    return deleted
