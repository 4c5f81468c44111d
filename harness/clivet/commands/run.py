"""`clivet run`: a thin front to pytest."""

import argparse
import os
import re
import sys
from pathlib import Path

from clivet import clis, locations
from clivet.commands._pytest import run_pytest
from clivet.options import OPTIONS

_FEWEST_WORKERS = 3  # Fewer cells do not repay the start of any.
# A trial waits for a third of its time, so a run gains from more workers than cores.
_MOST_SPARE_WORKERS = 8
_LIVE_CELLS_PER_WORKER = 4  # They split the token budget, and an idle one's share is lost.
# These choose the workers, or need the terminal.
_NO_WORKERS = r"-n|-[ds]$|--(numprocesses|dist|tx|pdb|trace|capture)\b"
_SWEEP_SIZE = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Words after -- go to pytest, as in `-- -n 4 --junitxml=out.xml`. Exit codes: 0 all as"
        " expected, 1 an unexpected outcome or an error, 2 bad usage or an invalid scenario,"
        " 5 no cell ran."
    )
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="files or folders (default: the project's claims, or else the bundled ones)",
    )
    parser.add_argument("-k", metavar="EXPR", help="run the cells whose id, topic or CLI matches")
    for name, settings in OPTIONS.items():
        parser.add_argument(f"--{name}", **settings)


def run(args: argparse.Namespace) -> int:
    paths = locations.choose(args.paths)
    words = ["-q", "-rN", *(["-k", args.k] if args.k else [])]
    for name in OPTIONS:
        value = getattr(args, name.replace("-", "_"))
        if value is True:
            words.append(f"--clivet-{name}")
        elif value:
            values = value if isinstance(value, list) else [value]
            words += [f"--clivet-{name}={each}" for each in values]
    words += [*_workers(args, paths), *args.pytest_args]
    code = run_pytest(paths, words)
    if code == 5:
        print(f"clivet: no cell ran; {_why_none(args)}", file=sys.stderr)
    return code


def _why_none(args: argparse.Namespace) -> str:
    if args.missing:
        return "every cell has a current verdict, or cannot run here"
    if args.live:
        return "--live needs the vendor's key, and a claim with `live` under `modes`"
    return "`clivet list` shows the claims"


def _workers(args: argparse.Namespace, paths: list[str]) -> list[str]:
    if any(re.match(_NO_WORKERS, word) for word in args.pytest_args):
        return []
    cores = os.process_cpu_count() or 1
    useful = _estimate(args, paths) // (_LIVE_CELLS_PER_WORKER if args.live else 1)
    workers = min(useful, cores + min(cores, _MOST_SPARE_WORKERS))
    if workers < _FEWEST_WORKERS:
        return []
    # Cells differ in length tenfold, so they are handed out one at a time.
    return ["-n", str(workers), "--maxschedchunk=1"]


def _estimate(args: argparse.Namespace, paths: list[str]) -> int:
    """How many cells the run holds, roughly: the choice is made before anything is collected."""
    words = set(re.findall(r"[\w.-]+", (args.k or "").lower())) - {"and", "or"}
    files = list(locations.claim_files(paths))
    if words and "not" not in words:
        named = [(file, n) for file, n in files if any(w in _name(file) for w in words)]
        files = named or files[:4]
    claims = len(paths) if all("::" in path for path in paths) else sum(n for _, n in files)
    versions = (
        sum(_SWEEP_SIZE if ".." in spec else 1 for spec in args.cli)
        if args.cli
        else len(clis.defaults())
    )
    return claims * versions


def _name(file: Path) -> str:
    """A claim's topic and id, by default."""
    return f"{file.parent.name}/{file.name}".lower()
