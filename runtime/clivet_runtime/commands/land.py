"""Apply a sandboxed task's changes to its project: all of them or, on a conflict, none."""

import argparse

from clivet_runtime.commands import changes, common
from clivet_runtime.errors import DispatchError
from clivet_runtime.text import count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_task(parser)


def run(args: argparse.Namespace) -> int:
    client = common.client(args)
    task = client.control(args.task)
    box = changes.sandbox_of(client.home, task)
    with box.locked():
        if client.status(task["id"])["working"]:
            raise DispatchError(f"{task['id']} is still working; wait for it or cancel it first")
        # Its CLI may still be on the way out, with the layer mounted.
        try:
            client.until(task["id"], lambda status: not status["process"], timeout=15)
        except TimeoutError:
            raise DispatchError(f"{task['id']} still has a process; cancel it first") from None
        landed = box.land()
    changes.show(args, landed, f"Landed {count(len(landed.changes), 'change')} in {task['cwd']}.")
    return 0
