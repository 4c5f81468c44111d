"""Delete stopped tasks and old lines of the request log. The CLIs' own sessions stay.

A task is kept while it waits for an answer, or has unread input, unread results, changes to land
or children. Naming it gives up the answer and the input, such as a prompt that never started.
"""

import argparse

from clivet_runtime.commands import common
from clivet_runtime.text import count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_tasks(parser)
    parser.add_argument(
        "--days", type=common.number, default=0, help="keep what is newer than this (default: 0)"
    )


def run(args: argparse.Namespace) -> int:
    client = common.client(args)
    named = {client.status(word)["id"] for word in args.words}
    deleted = client.gc(args.days, sorted(named))
    lines = [f"Deleted {count(len(deleted), 'task')}."]
    if kept := sorted(named.difference(deleted)):
        why = "work, unread results, changes to land, a child or --days"
        lines.append(f"Kept for {why}: {', '.join(kept)}")
    elif not (named or args.days):
        left = client.tasks(everyone=True)["tasks"]
        if kept := [task["id"] for task in left if not task["working"]]:
            why = "unread input or results, a question, changes to land or a child"
            lines.append(f"Kept for {why}: {', '.join(kept)}")
            lines.append("`dispatch gc TASK` gives up a task's unread input or question.")
    common.show(args, {"deleted": deleted}, "\n".join(lines))
    return 0
