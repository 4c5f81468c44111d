"""Answer a task's question, once. The answer joins its running turn or opens a new one."""

import argparse

from clivet_runtime import render
from clivet_runtime.commands import common, prompt


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", metavar="QUESTION", help="its id, as `inbox` gave it")
    prompt.add_text(parser)


def run(args: argparse.Namespace) -> int:
    receipt = common.client(args).reply(args.question, prompt.read_text(args))
    common.show(args, receipt, render.sent(receipt))
    return 0
