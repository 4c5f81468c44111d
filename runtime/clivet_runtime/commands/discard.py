"""Throw away a sandboxed task's changes and commits. The task and its conversation stay."""

import argparse

from clivet_runtime.commands import changes, common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_task(parser)


def run(args: argparse.Namespace) -> int:
    client = common.client(args)
    task = client.control(args.task)
    with changes.stopped(client, task) as box:
        box.discard()
    common.show(args, {"discarded": task["id"]}, f"Discarded the work of {task['id']}.")
    return 0
