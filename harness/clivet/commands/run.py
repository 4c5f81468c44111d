"""`clivet run`: a thin front to pytest."""

import argparse
import os
import re
import sys
from pathlib import Path

from clivet import clis, locations, options
from clivet.commands._pytest import run_pytest
from clivet.options import DEFAULT_TOKEN_BUDGET, OPTIONS
lazy from clivet import builds
lazy from clivet.survey import keeping

LIVE_CORE = (
    "runtime/result-is-logged-text",
    "lifecycle/resume",
    "lifecycle/steer",
    "lifecycle/stop",
    "examples/my-mcp-server",
)
"""The claims that the default budget pays for on every CLI."""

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
    parser.add_argument(
        "--survey", action="store_true", help="also survey each build, for `clivet diff`"
    )


def run(args: argparse.Namespace) -> int:
    paths = locations.choose(args.paths)
    if _is_plain_live_run(args, paths):
        paths = [str(locations.catalogue() / "scenarios" / f"{name}.yaml") for name in LIVE_CORE]
        print(
            f"clivet: running a core of {len(paths)} claims; for the rest, name paths or give"
            " a --token-budget",
            file=sys.stderr,
        )
    words = ["-q", "-rN", *(["-k", args.k] if args.k else [])]
    words += options.words(args, OPTIONS, "--clivet-")
    words += [*_workers(args, paths), *args.pytest_args]
    code = run_pytest(paths, words)
    if code == 5:
        print(f"clivet: no cell ran; {_why_none(args)}", file=sys.stderr)
    if args.survey and code in (0, 1, 5):
        specs = [spec for text in args.cli or clis.defaults() for spec in builds.resolve(text)]
        if keeping.record(locations.evidence(args.evidence, Path.cwd()), specs):
            return 1
    return code


def _is_plain_live_run(args: argparse.Namespace, paths: list[str]) -> bool:
    """Whether it would take on the whole catalogue, with a budget that cannot pay for it."""
    chosen = args.paths or args.k or args.via or args.token_budget
    bundled = all(locations.file_of(path).is_relative_to(locations.catalogue()) for path in paths)
    return bool(args.live and bundled and not chosen)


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
    if args.live:  # A small share would run out in one worker while another had some left.
        useful = min(useful, (args.token_budget or 0) // DEFAULT_TOKEN_BUDGET)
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
        else len(clis.chosen(Path.cwd()))
    )
    return claims * versions


def _name(file: Path) -> str:
    """A claim's topic and id, by default."""
    return f"{file.parent.name}/{file.name}".lower()
