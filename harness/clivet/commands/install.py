"""Fetch CLI builds into the cache, and print where each one is."""

import argparse
from pathlib import Path

from clivet import builds, clis


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "specs",
        nargs="*",
        metavar="SPEC",
        help="claude, codex@0.162.1, grok@latest or codex@A..B (default: the three pinned builds)",
    )


def run(args: argparse.Namespace) -> int:
    for spec in [
        spec for text in args.specs or clis.chosen(Path.cwd()) for spec in builds.resolve(text)
    ]:
        build = builds.fetch(spec)
        print(f"{build}\t{build.executable}", flush=True)
    return 0
