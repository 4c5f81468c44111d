"""`clivet survey`: records surveys, for `clivet diff` and the history of changes to read."""

import argparse

from clivet import builds, clis
from clivet.commands._evidence import add_evidence_option
from clivet.errors import UsageError
from clivet.survey import keeping


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It exits 1 if a situation could not run. What the evidence holds is skipped."
    parser.add_argument(
        "specs",
        nargs="*",
        metavar="SPEC",
        help="claude, codex@0.162.1, grok@latest, codex@A..B or claude=/path"
        " (default: the pinned builds)",
    )
    parser.add_argument(
        "--last", type=int, metavar="N", help="the last N releases of each CLI that is named"
    )
    add_evidence_option(parser)


def run(args: argparse.Namespace) -> int:
    named = args.specs or [cli for cli in clis.defaults() if clis.parts(cli).survey]
    if args.last is None:
        specs = [spec for text in named for spec in builds.resolve(text)]
    elif args.last < 1:
        raise UsageError("--last takes a number from 1 up")
    else:
        specs = [spec for cli in named for spec in _last(cli.lower(), args.last)]
    return keeping.record(args.evidence, specs)


def _last(cli: str, count: int) -> list[builds.Spec]:
    versions = [v for v in builds.published(cli) if keeping.can_survey(cli, v)]
    return [builds.Spec(cli, version) for version in versions[-count:]]
