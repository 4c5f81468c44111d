"""Send a task a message. It joins the running turn, or opens a new one in the same session."""

lazy import argparse

from clivet_runtime import render
from clivet_runtime.commands import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_task(parser)
    common.add_text(parser)
    parser.add_argument(
        "--tier", type=str.lower, help="change the tier to read, work or full; only between turns"
    )


def run(args: argparse.Namespace) -> int:
    receipt = common.client(args).send(args.task, common.read_text(args), tier=args.tier)
    common.show(args, receipt, render.sent(receipt))
    return 0
