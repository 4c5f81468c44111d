"""Allow one request, once. An agent must first have read it with `inbox`."""

import argparse

from clivet_runtime.commands import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("request", metavar="REQUEST", help="its id, as `inbox` gave it")


def run(args: argparse.Namespace) -> int:
    reply = common.client(args).approve(args.request)
    common.show(args, reply, f"Approved {reply['id']} for {reply['task']}.")
    return 0
