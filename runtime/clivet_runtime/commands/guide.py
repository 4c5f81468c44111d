"""Print instructions for a model: how to dispatch, collect, follow up and stop. Needs no daemon."""

import argparse
import os

from clivet_runtime import clis
from clivet_runtime.commands import common
from clivet_runtime.hosts.guide import guide
from clivet_runtime.identity import identify


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--host", choices=clis.names(), type=str.lower, help="keep only this CLI's collection steps"
    )


def run(args: argparse.Namespace) -> int:
    text = guide(identify(os.environ, args.caller), args.host)
    common.show(args, {"guide": text}, text)
    return 0
