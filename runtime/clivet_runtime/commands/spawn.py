"""Start a task and return its id at once. Collect its result with `wait`, then `inbox`.

The task sees nothing of your conversation, so put all that it needs in TEXT.
"""

lazy import argparse

from clivet_runtime import render
from clivet_runtime.commands import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", type=str.lower, help="claude, codex or grok")
    common.add_text(parser)
    parser.add_argument(
        "--tier",
        type=str.lower,
        help="read: changes nothing; work (default): edits under the CLI's own safety checks; "
        "full: no checks",
    )
    parser.add_argument("--model", help="one from `dispatch models AGENT`")
    parser.add_argument("--effort", type=str.lower, help="one that the model lists")
    parser.add_argument("--cwd", help="the directory to work in (default: this one)")
    parser.add_argument("--name", help="a name to use in place of the id")
    parser.add_argument(
        "--timeout", type=common.duration, help="interrupt each run after this long, such as 10m"
    )
    parser.add_argument(
        "--sandbox", action="store_true", help="keep its file changes apart until `dispatch land`"
    )


def run(args: argparse.Namespace) -> int:
    receipt = common.client(args).spawn(
        args.agent,
        common.read_text(args),
        tier=args.tier,
        model=args.model,
        effort=args.effort,
        cwd=args.cwd,
        name=args.name,
        timeout=args.timeout,
        sandbox=args.sandbox,
    )
    common.show(args, receipt, render.spawned(receipt))
    return 0
