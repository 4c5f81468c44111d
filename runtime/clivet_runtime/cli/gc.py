"""Delete stopped tasks and old lines of the request log. The CLIs' own sessions stay.

A task is kept while it has unread input, unread results, changes to land or children.
"""

import argparse

from clivet_runtime.cli import common
from clivet_runtime.text import count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--days", type=common.number, default=0, help="keep what is newer than this (default: 0)"
    )


def run(args: argparse.Namespace) -> int:
    client = common.client(args)
    deleted = client.gc(args.days)
    text = f"Deleted {count(len(deleted), 'task')}."
    left = [] if args.days else client.tasks(everyone=True)["tasks"]
    if kept := [task["id"] for task in left if not task["working"]]:
        text += f"\nKept for unread input or results, changes to land or a child: {', '.join(kept)}"
    common.show(args, {"deleted": deleted}, text)
    return 0
