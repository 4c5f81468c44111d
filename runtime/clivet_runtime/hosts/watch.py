"""Follows one caller's news and progress without consuming either."""

import time
from collections.abc import Iterator

from clivet_runtime import render
from clivet_runtime.client import Client
from clivet_runtime.connection import NotRunning
from clivet_runtime.replies import News, Status

# Grok's monitor drops events that come faster than this: see the claim grok-monitor-limits.
PACE_SECS = 2.0
# A monitor keeps its task's process alive, so one that has nothing to wait for must end.
TASK_IDLE_SECS = 60.0
_STOPPED_MEANWHILE = 20


def news(client: Client, *, in_task: bool) -> Iterator[list[News]]:
    """Yield each piece of unread news once, grouping what comes within the pace.

    A client that may not start the daemon does not keep it alive either, and outlasts it.
    """
    after, needed = 0, time.monotonic()
    while not in_task or time.monotonic() - needed < TASK_IDLE_SECS:
        try:
            pending = client.news(after, PACE_SECS if in_task else None, keep_alive=client.start)
        except NotRunning:
            if client.start:
                raise
            time.sleep(PACE_SECS)
            continue
        if pending["running"] or pending["unread"]:
            needed = time.monotonic()
        if fresh := pending["news"]:
            after = max(each["seq"] for each in fresh)
            yield fresh
            time.sleep(PACE_SECS)


def progress(client: Client) -> Iterator[list[Status]]:
    """Yield the tasks whose progress has changed, until none is working."""
    shown: dict[str, str] = {}
    while True:
        tasks = [
            task
            for task in client.tasks(limit=len(shown) + _STOPPED_MEANWHILE)["tasks"]
            if task["working"] or task["id"] in shown
        ]
        lines = {task["id"]: render.progress(task) for task in tasks}
        if changed := [task for task in tasks if lines[task["id"]] != shown.get(task["id"])]:
            yield changed
        shown = {task["id"]: lines[task["id"]] for task in tasks if task["working"]}
        if not shown:
            return
        time.sleep(PACE_SECS)
