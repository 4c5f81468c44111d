"""List a task's latest events, one a line."""

import argparse

from clivet_runtime import render
from clivet_runtime.commands import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_task(parser)
    parser.add_argument("--tail", type=common.number, default=30, help="how many (default: 30)")


def run(args: argparse.Namespace) -> int:
    entries = common.client(args).log(args.task, args.tail)
    common.show_each(args, entries, "\n".join(map(render.log_entry, entries)))
    return 0
