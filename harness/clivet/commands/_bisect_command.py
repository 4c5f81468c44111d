"""`clivet bisect ... -- COMMAND`: one version's trial of a command of the user's own."""

import argparse
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from clivet import builds
from clivet.commands.exec import COMMAND_SECS, add_limits, run_on
from clivet.errors import ClivetError, UsageError
from clivet.interrupts import as_interrupt
from clivet_reports.bisect import Trial


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "In place of PATH, `-- COMMAND` runs a command as `clivet exec` does, and looks for the"
        " version at which it starts or stops passing. Then --model names a file of rules."
    )
    add_limits(parser, COMMAND_SECS, "end the command after this long")


def judge(args: argparse.Namespace, given: Sequence[str]) -> Callable[[str], Trial]:
    """`given` holds the options that are otherwise passed on to `clivet run`."""
    for option in (word.partition("=")[0] for word in given if word.startswith("-")):
        if option != "--model":
            raise UsageError(f"{option} is for claims, and not for a command")
    rules = Path(args.model) if args.model else None
    return partial(_attempt, argparse.Namespace(**vars(args), rules=rules, keep=False))


def _attempt(args: argparse.Namespace, version: str) -> Trial:
    """What the command prints is not shown, but for the last line of a run that gave no verdict."""
    with as_interrupt(), tempfile.TemporaryFile() as output:
        try:
            ending = run_on(builds.Spec(args.cli, version), args, output)
        except UsageError:
            raise
        except ClivetError as error:
            return Trial(None, str(error))
        output.seek(max(0, output.seek(0, 2) - 200))
        last = output.read().decode(errors="replace").strip().rpartition("\n")[2]
    if not ending.ran:
        print("nothing ran", flush=True)
        raise UsageError(ending.faults[0])
    if ending.faults:
        return Trial(None, f"{ending.summary}{f' ({last})' if last else ''}")
    return Trial({("the command", "command"): ending.code != 0}, ending.summary)
