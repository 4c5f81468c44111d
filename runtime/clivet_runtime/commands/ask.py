"""Ask whoever gave you this task a question. Returns at once; the answer comes as a message."""

import argparse

from clivet_runtime import render
from clivet_runtime.commands import common, prompt


def add_arguments(parser: argparse.ArgumentParser) -> None:
    prompt.add_text(parser)


def run(args: argparse.Namespace) -> int:
    receipt = common.client(args).ask(prompt.read_text(args))
    common.show(args, receipt, render.asked(receipt))
    return 0
