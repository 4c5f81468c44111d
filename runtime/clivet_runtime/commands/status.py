"""Show state, model and progress: of one task, of your tasks, or of every caller's."""

lazy import argparse

from clivet_runtime import render
from clivet_runtime.commands import common

_STOPPED_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", nargs="?", help="a task's id or name")
    parser.add_argument("--all", action="store_true", help="cover every caller")


def run(args: argparse.Namespace) -> int:
    client = common.client(args)
    if args.task is not None:
        task = client.status(args.task)
        common.show(args, task, render.status(task))
        return 0
    listing = client.tasks(everyone=args.all, limit=None if args.json else _STOPPED_SHOWN)
    lines = [render.status(task, owner=args.all) for task in listing["tasks"]]
    if listing["more"]:
        lines.append("Older tasks are left out: name one, or see `dispatch top --all`.")
    common.show_each(args, listing["tasks"], "\n".join(lines) or "No tasks.")
    return 0
