"""Block until there is news, and list it. Consumes nothing: take it with `inbox`.

Returns at once if nothing is running.
"""

lazy import argparse

from clivet_runtime import render
from clivet_runtime.commands import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_tasks(parser)
    parser.add_argument("--timeout", type=common.duration, help="give up after this long (exit 3)")


def run(args: argparse.Namespace) -> int:
    pending = common.client(args).wait(args.words, args.timeout)
    if not pending["news"]:
        common.show(args, pending, render.nothing_new(pending["working"], pending["questions"]))
        return common.quiet_exit_code(pending["working"])
    lines = [news["line"] for news in pending["news"]]
    common.show(args, pending, render.reminder(lines, pending["unread"]))
    return 0
