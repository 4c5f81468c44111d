"""Pass a note to a task with the same parent. It is not woken, and the parent gets a copy."""

import argparse

from clivet_runtime import render
from clivet_runtime.commands import common, prompt


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_task(parser)
    prompt.add_text(parser)


def run(args: argparse.Namespace) -> int:
    receipt = common.client(args).tell(args.task, prompt.read_text(args))
    common.show(args, receipt, render.told(receipt))
    return 0
