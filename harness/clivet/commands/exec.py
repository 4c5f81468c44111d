"""`clivet exec`: runs a command of the user's own in a lab, once for each build."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from clivet import builds, clis, project_settings
from clivet.errors import ClivetError, UsageError
from clivet.integration import command
from clivet.integration.agent_lab import open_lab
from clivet.interrupts import as_interrupt
from clivet.options import OPTIONS
from clivet_reports.text import printable
lazy from clivet.commands import _exec_evidence
lazy from clivet.integration import rules

COMMAND_SECS = 900


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] [-- COMMAND [ARG...]]"
    parser.epilog = (
        "With no command, a shell opens in the lab. With one build the exit code is the command's;"
        " with several it is 1 unless all passed. A command that never starts the CLI, or leaves"
        " processes behind, does not pass."
    )
    parser.add_argument("--cli", **OPTIONS["cli"])
    parser.add_argument(
        "--model", dest="rules", type=Path, metavar="RULES.yaml", help="the scripted model's rules"
    )
    add_limits(parser, COMMAND_SECS, "end the command after this long")
    parser.add_argument("--keep", **OPTIONS["keep"])
    parser.add_argument("--evidence", metavar="DIR", help="record the outcome in this folder")


def add_limits(parser: argparse.ArgumentParser, seconds: float, meaning: str) -> None:
    parser.add_argument(
        "--env",
        action="append",
        default=[],
        metavar="NAME",
        help="pass on this variable although it looks like a secret; may be repeated",
    )
    parser.add_argument(
        "--timeout",
        type=_seconds,
        default=seconds,
        metavar="SECS",
        help=f"{meaning}; 0 is no limit (default: {seconds})",
    )


def run(args: argparse.Namespace) -> int:
    texts = args.cli or clis.chosen(Path.cwd())
    specs = list(dict.fromkeys(spec for text in texts for spec in builds.resolve(text)))
    if not args.command:
        return _shell(args, specs)
    if args.evidence and Path(args.evidence).is_file():
        raise UsageError(f"{args.evidence} is a file; --evidence takes a folder")
    endings: dict[builds.Spec, command.Ending] = {}
    with as_interrupt():
        for spec in specs:
            if len(specs) > 1:
                _say(f"running on {spec}")
            try:
                endings[spec] = ending = run_on(spec, args)
            except ClivetError as error:
                if len(specs) == 1 or isinstance(error, UsageError):
                    raise
                endings[spec] = ending = command.Ending(1, faults=[str(error)])
            for fault in ending.faults:
                _say(fault)
            if not ending.ran:
                return ending.code
    for spec, ending in endings.items() if len(specs) > 1 else ():
        _say(f"{spec}: {ending.summary}")
    codes = [ending.code for ending in endings.values()]
    return codes[0] if len(codes) == 1 else int(any(codes))


def run_on(
    spec: builds.Spec, args: argparse.Namespace, output: IO[bytes] | None = None
) -> command.Ending:
    script = rules.load(args.rules, spec.cli) if args.rules else []
    keep, build = args.keep, builds.fetch(spec)
    with open_lab(
        [build], rules=script, keep=keep, workspace=_here(), passed=passed_variables(args)
    ) as lab:
        ending = command.run(lab, args.command, args.timeout or None, output)
        if ending.code and lab.started and output is None:
            print(lab.account(), file=sys.stderr)
        if args.evidence and ending.ran:
            _exec_evidence.record(lab, spec, args, ending)
    if keep:
        _say(f"kept the lab of {build}: {lab.root}")
    return ending


def _shell(args: argparse.Namespace, specs: Sequence[builds.Spec]) -> int:
    if len({spec.cli for spec in specs}) < len(specs):
        raise UsageError("a shell takes one version of each CLI; give a command after --")
    if args.evidence:
        raise UsageError("--evidence needs a command after --")
    script = [rule for spec in specs if args.rules for rule in rules.load(args.rules, spec.cli)]
    shell = os.environ.get("COMSPEC" if os.name == "nt" else "SHELL") or "sh"
    chosen = [builds.fetch(spec) for spec in specs]
    opening = open_lab(
        chosen, rules=script, keep=args.keep, workspace=_here(), passed=passed_variables(args)
    )
    with as_interrupt(), opening as lab:
        _say(f"a shell with {', '.join(map(str, chosen))} and a scripted model; `exit` ends it")
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for what runs in the shell.
        code = command.run(lab, [shell], None, judged=False).code
    if args.keep:
        _say(f"kept the lab: {lab.root}")
    return code


def _here() -> Path:
    if Path.cwd() == Path.home().resolve():
        raise UsageError(
            "in your home folder the CLIs would take your real settings for a project's;"
            " run this in another folder"
        )
    return Path.cwd()


def passed_variables(args: argparse.Namespace) -> list[str]:
    for name in args.env:
        if name not in os.environ:
            raise UsageError(f"--env takes the name of a variable that is set, and {name} is not")
    return [*args.env, *project_settings.around(Path.cwd()).pass_env]


def _seconds(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal():
        raise argparse.ArgumentTypeError(f"expected a number of seconds, not {text!r}")
    return float(text)


def _say(text: str) -> None:
    print(f"clivet: {printable(text)}", file=sys.stderr, flush=True)
