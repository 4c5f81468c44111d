"""Install the skill that points a CLI's model to `dispatch guide`. Works offline."""

import argparse
import os

from clivet_runtime import clis
from clivet_runtime.commands import common
from clivet_runtime.errors import DispatchError
from clivet_runtime.hosts import skill
from clivet_runtime.identity import refuse_in_task


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["install"])
    parser.add_argument("host", choices=[*clis.names(), "all"], type=str.lower)
    parser.add_argument("--force", action="store_true", help="replace a skill that differs")


def run(args: argparse.Namespace) -> int:
    refuse_in_task("skill install", os.environ, args.caller)
    failures = []
    hosts = [cli.name for cli in clis.present(os.environ) if cli.host]
    for agent in hosts if args.host == "all" else [args.host]:
        try:
            path, written = skill.install(agent, os.environ, force=args.force)
        except DispatchError as error:
            failures.append(str(error))
            continue
        reply = {"host": agent, "path": str(path), "written": written}
        common.show(args, reply, f"{agent}: {'installed' if written else 'up to date'}: {path}")
    if failures:
        raise DispatchError("; ".join(failures))
    return 0
