"""Give a task's session to a person, for good. dispatch refuses all later input for it."""

import argparse

from clivet_runtime.commands import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_task(parser)


def run(args: argparse.Namespace) -> int:
    reply = common.client(args).detach(args.task)
    text = f"Detached {reply['id']}. To carry on, in {reply['cwd']} run:\n  {reply['command']}"
    common.show(args, reply, text)
    return 0
