"""Show or stop the daemon. It starts on demand, and exits after ten idle minutes."""

import argparse

from clivet_runtime.commands import common
from clivet_runtime.text import count
lazy from clivet_runtime import daemon


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="{status,stop}", required=True)
    actions.add_parser("status", help="its version, process id and number of running tasks")
    stop = actions.add_parser("stop", help="stop it, unless tasks are running")
    stop.add_argument("--force", action="store_true", help="interrupt running tasks")
    serve = actions.add_parser("run")
    serve.add_argument("--home", required=True)
    serve.add_argument("--idle-secs", type=common.number, default=daemon.IDLE_SECS)


def run(args: argparse.Namespace) -> int:
    if args.action == "run":
        return daemon.main(args.home, args.idle_secs)
    client = common.client(args)
    if args.action == "stop":
        stopped = client.daemon_stop(force=args.force)
        text = "Stopped the daemon." if stopped else "The daemon is not running."
        common.show(args, {"stopped": stopped}, text)
    elif status := client.daemon_status():
        running = count(status["running"], "task")
        text = f"version {status['version']}, pid {status['pid']}, {running} running"
        common.show(args, status, text)
    else:
        common.show(
            args, {"version": None, "pid": None, "running": 0}, "The daemon is not running."
        )
    return 0
