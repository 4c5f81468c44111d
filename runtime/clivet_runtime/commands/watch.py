"""Print a line for each piece of news until stopped. Consumes nothing: take it with `inbox`.

Meant for a host's monitor tool. News less than 2 s apart is printed together. Inside a task it
exits 4 after 60 s with no running child and no unread news.
"""

import argparse
import os
import sys
import threading

from clivet_runtime import render
from clivet_runtime.commands import common
from clivet_runtime.hosts import watch
from clivet_runtime.identity import TASK_VARIABLE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--status", action="store_true", help="print progress instead, and exit once nothing runs"
    )
    mode.add_argument(
        "--if-running", action="store_true", help="neither start the daemon nor keep it alive"
    )
    parser.add_argument("--until-stdin-closes", action="store_true", help="exit when stdin closes")


def run(args: argparse.Namespace) -> int:
    if args.until_stdin_closes:
        threading.Thread(target=_exit_with_stdin, daemon=True).start()
    client = common.client(args, start=not args.if_running)
    if args.status:
        for tasks in watch.progress(client):
            common.show_each(args, tasks, render.reminder([render.progress(t) for t in tasks]))
        return 0
    for news in watch.news(client, in_task=bool(client.env.get(TASK_VARIABLE))):
        common.show_each(args, news, render.reminder([each["line"] for each in news]))
    return common.NOTHING_RUNNING


def _exit_with_stdin() -> None:
    while sys.stdin and os.read(sys.stdin.fileno(), 4096):
        pass
    # The main thread is blocked on the daemon, and has flushed all that it printed.
    os._exit(0)
