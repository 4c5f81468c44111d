"""Stop a task, its descendants and all that they started. `send` can resume it later."""

import argparse

from clivet_runtime.commands import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_task(parser)


def run(args: argparse.Namespace) -> int:
    reply = common.client(args).cancel(args.task)
    stopped = ", ".join(reply["stopped"])
    if not reply["done"]:
        text = f"Cancelling {reply['id']}: its processes have not all gone yet."
    elif stopped:
        text = f"Cancelled {stopped}."
    else:
        text = f"{reply['id']} had already stopped."
    common.show(args, reply, text)
    return 0
