"""Run a task to its end, and print its answer alone. Exits 1 if it fails; Ctrl-C cancels it.

On a terminal it shows progress and puts the task's requests and questions to you. With none, it
refuses them and says so.
"""

import os
import sys
lazy import argparse

from clivet_runtime.commands import common, prompt, spawn
from clivet_runtime.errors import TaskFailed
from clivet_runtime.text import printable
lazy from clivet_runtime import replies
lazy from clivet_runtime.commands.terminal import Terminal

add_arguments = spawn.add_arguments


def run(args: argparse.Namespace) -> int:
    options = spawn.options(args)
    text = prompt.read_text(args)
    terminal = Terminal() if sys.stderr and sys.stderr.isatty() else None
    asks = terminal if terminal and terminal.can_ask else None

    def write(outcome: replies.Outcome) -> None:
        if terminal:
            terminal.finish(outcome)
        _write(args, outcome)

    try:
        common.client(args).run(
            args.agent,
            text,
            approve=asks.approve if asks else None,
            answer=asks.answer if asks else None,
            progress=terminal.progress if terminal else None,
            write=write,
            **options,
        )
    except TaskFailed as failure:
        if failure.outcome["body"] and not args.json:
            common.note(f"`dispatch result {failure.outcome['id']} --force` shows what it said")
        raise
    finally:
        if terminal:
            terminal.close()
    return 0


def _write(args: argparse.Namespace, outcome: replies.Outcome) -> None:
    if args.json:
        common.show(args, outcome, "")
        return
    for notice in outcome["notices"]:
        common.note(notice)
    if outcome["status"] == "completed" and (body := outcome["body"]):
        # A file or a program gets the answer as it is.
        shown = printable(body) if os.isatty(1) else body
        print(shown, end="" if shown.endswith("\n") else "\n", flush=True)
