"""Refuse one request. The task carries on, and is told the reason."""

import argparse

from clivet_runtime.commands import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("request", metavar="REQUEST", help="its id, as `inbox` gave it")
    parser.add_argument("--reason", help="what the task should know, or do in its place")


def run(args: argparse.Namespace) -> int:
    reply = common.client(args).deny(args.request, args.reason)
    common.show(args, reply, f"Denied {reply['id']} for {reply['task']}.")
    return 0
