"""List the models and efforts that an agent offers. Starts no task and costs nothing."""

import argparse

from clivet_runtime import render
from clivet_runtime.commands import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_agent(parser)
    parser.add_argument("--cwd", help="the directory whose settings apply (default: this one)")


def run(args: argparse.Namespace) -> int:
    models = common.client(args).models(args.agent, args.cwd)
    text = "\n".join(map(render.offered_model, models)) or f"{args.agent} lists no models."
    common.show_each(args, models, text)
    return 0
