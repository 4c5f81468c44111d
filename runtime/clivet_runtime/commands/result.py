"""Print a turn's final text. Once it has been delivered, only its file is named."""

import argparse

from clivet_runtime.commands import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_task(parser)
    parser.add_argument("--turn", type=common.number, help="which turn (default: the last)")
    parser.add_argument("--force", action="store_true", help="print it even if it was delivered")


def run(args: argparse.Namespace) -> int:
    common.client(args).result(
        args.task,
        turn=args.turn,
        force=args.force,
        write=lambda result: common.show(args, result, result["text"]),
    )
    return 0
