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
    deleted = common.client(args).gc(args.days)
    common.show(args, {"deleted": deleted}, f"Deleted {count(len(deleted), 'task')}.")
    return 0
