"""Send a task a message. It joins the running turn, or opens a new one in the same session."""

lazy import argparse

from clivet_runtime import render
from clivet_runtime.commands import common, prompt


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_task(parser)
    prompt.add_text(parser)
    parser.add_argument(
        "--tier", type=str.lower, help="change the tier to read, work or full; only between turns"
    )
    parser.add_argument("--max-tokens", metavar="N", type=common.tokens, help="a new budget in all")
    prompt.add_attach(parser)


def run(args: argparse.Namespace) -> int:
    receipt = common.client(args).send(
        args.task,
        prompt.read_text(args),
        tier=args.tier,
        max_tokens=args.max_tokens,
        attach=args.attach or (),
    )
    common.show(args, receipt, render.sent(receipt))
    return 0
