"""Merge a sandboxed task's changes into its project: all of them or, on a conflict, none."""

import argparse
import os

from clivet_runtime.commands import changes, common
from clivet_runtime.errors import UsageError
from clivet_runtime.sandbox import Choices
from clivet_runtime.text import count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_task(parser)
    parser.add_argument(
        "--branch", metavar="NAME", help="put its commits and changes on a new branch instead"
    )
    parser.add_argument("--ignored", action="store_true", help="include what git ignores")
    parser.add_argument(
        "--markers", action="store_true", help="write conflict markers where lines clash"
    )
    parser.add_argument(
        "--keep",
        action="append",
        default=[],
        metavar="PATH",
        help="keep your version of a path that `changes` lists, and drop the task's",
    )


def run(args: argparse.Namespace) -> int:
    if args.branch is not None and (args.markers or args.keep):
        raise UsageError("a new branch has no conflicts, so it takes no --markers or --keep")
    client = common.client(args)
    task = client.control(args.task)
    project = os.path.realpath(task["cwd"])
    keep = {os.path.relpath(os.path.join(project, path), project) for path in args.keep}
    with changes.stopped(client, task) as box:
        landed = box.land(Choices(args.ignored, args.markers, keep), args.branch)
    where = f"on the branch {args.branch}" if args.branch else f"in {task['cwd']}"
    changes.show(args, landed, f"Landed {count(len(landed.changes), 'change')} {where}.")
    return 0
