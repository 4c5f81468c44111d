"""Take results, questions and approval requests. Each is given once. Never blocks."""

lazy import argparse

from clivet_runtime.commands import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_tasks(parser)


def run(args: argparse.Namespace) -> int:
    batch = common.client(args).inbox(args.words, lambda it: common.show(args, it, it["text"]))
    return 0 if batch["items"] or batch["left"] else common.quiet_exit_code(batch["working"])
