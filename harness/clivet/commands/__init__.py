"""The `clivet` command. Only the module of the subcommand that runs is imported."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from clivet.errors import ClivetError, UsageError
from clivet_reports.errors import ReportError
lazy from clivet_runtime import __version__

COMMANDS = {
    "run": "run scenarios and probes on the real CLIs, and record the evidence",
    "exec": "run your own command against the real CLIs and a scripted model",
    "mcp": "show what each CLI gives its model of an MCP server's tools",
    "report": "render the evidence as Markdown, HTML or JSON",
    "diff": "show what changed between two versions of a CLI",
    "survey": "record all that a version of a CLI does, for diff to compare",
    "bisect": "find the version at which a claim's outcome changes, or a finding starts",
    "install": "fetch CLI builds into the cache",
    "list": "list the claims",
    "doctor": "check that this machine has what a run needs",
    "init": "write a first scenario and the workflows that run it",
    "schema": "print the JSON Schema of a scenario file",
}
_TAKE_A_TAIL = {"run": "pytest_args", "exec": "command", "bisect": "command", "mcp": "command"}
"""The name under which each gets the words after `--`."""
_HINTS = {"pytest_args": "; pytest's options go after --", "command": "; a command goes after --"}


def main(argv: Sequence[str] | None = None) -> int:
    try:
        args = parse(list(sys.argv[1:] if argv is None else argv))
        code: int = args.handler(args)
    except (ClivetError, ReportError) as error:
        print(f"clivet: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError | ReportError) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader has left, as `head` does. Python flushes again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return code


def parse(words: list[str]) -> argparse.Namespace:
    if not words or words[0] not in COMMANDS:
        _overview().parse_args(words[:1])  # It exits, with the help, the version or a refusal.
    name, *words = words
    module, summary = import_module(f"{__name__}.{name}"), COMMANDS[name]
    parser = argparse.ArgumentParser(
        prog=f"clivet {name}", description=f"{summary[0].upper()}{summary[1:]}."
    )
    module.add_arguments(parser)
    split = words.index("--") if name in _TAKE_A_TAIL and "--" in words else len(words)
    tail = {_TAKE_A_TAIL[name]: words[split + 1 :]} if name in _TAKE_A_TAIL else {}
    args, unknown = parser.parse_known_intermixed_args(
        words[:split], argparse.Namespace(handler=module.run, **tail)
    )
    if unknown:
        hint = _HINTS.get(_TAKE_A_TAIL.get(name, ""), "")
        parser.error(f"unrecognized arguments: {' '.join(unknown)}{hint}")
    return args


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="clivet",
        description="Verify what still holds on each version of Claude Code, Codex and Grok.",
    )
    parser.add_argument("--version", action="version", version=f"clivet {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
