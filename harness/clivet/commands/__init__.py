"""The `clivet` command. Only the module of the subcommand that runs is imported."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from clivet.errors import ClivetError, UsageError
from clivet_reports.errors import ReportError

COMMANDS = {
    "run": "run scenarios and probes on the real CLIs, and record the evidence",
    "report": "render the evidence as Markdown, HTML or JSON",
    "diff": "show what changed between two versions of a CLI",
    "bisect": "find the version at which a claim's outcome changes",
    "install": "fetch CLI builds into the cache",
    "list": "list the claims",
    "doctor": "check that this machine has what a run needs",
    "init": "write a first scenario and a nightly workflow",
    "schema": "print the JSON Schema of a scenario file",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = _parser(words[0] if words else None)
    passed_on: list[str] = []
    if words[:1] == ["run"] and "--" in words:
        split = words.index("--")
        words, passed_on = words[:split], words[split + 1 :]
    args = parser.parse_args(words, argparse.Namespace(pytest_args=passed_on))
    try:
        code: int = args.handler(args)
    except (ClivetError, ReportError) as error:
        print(f"clivet: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError | ReportError) else 1
    except KeyboardInterrupt:
        return 130
    return code


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    from clivet_runtime import __version__

    parser = argparse.ArgumentParser(
        prog="clivet",
        description="Verify what still holds on each version of Claude Code, Codex and Grok.",
    )
    parser.add_argument("--version", action="version", version=f"clivet {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        if name == chosen:
            module = import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(handler=module.run)
    return parser
