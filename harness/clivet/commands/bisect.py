"""`clivet bisect`: finds the published version at which an outcome changes."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from clivet import builds, locations, options
from clivet.commands import _bisect_command
from clivet.commands._evidence import add_evidence_option
from clivet.errors import ClivetError, UsageError
from clivet_reports import store, surveys
from clivet_reports.bisect import NoBoundary, Trial, find_boundary, trial_of
from clivet_reports.text import printable
from clivet_reports.versions import version_key
lazy from clivet.survey import keeping
lazy from clivet.survey.again import Repeat

_FINDING = re.compile(r"[0-9a-fA-F]{6}")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path",
        nargs="?",
        metavar="PATH|ID",
        help="the scenario or probe to run, or a finding's id from `clivet diff`",
    )
    parser.add_argument("--cli", required=True, type=str.lower)
    parser.add_argument(
        "--good", required=True, metavar="A", help="a version that behaves as before"
    )
    parser.add_argument(
        "--bad", required=True, metavar="B", help="one that does not, older or newer"
    )
    parser.add_argument("-k", metavar="EXPR", help="run only the claims that match")
    parser.add_argument("--via", metavar="ROUTE", help="run only this route")
    parser.add_argument("--repeat", metavar="N", help="run each version N times")
    for name in options.LIVE:
        parser.add_argument(f"--{name}", **options.OPTIONS[name])
    add_evidence_option(parser)
    _bisect_command.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if bool(args.path) == bool(args.command):
        raise UsageError("name a claim's path or a finding's id, or else give a command after --")
    is_finding = args.path and _FINDING.fullmatch(args.path) and not Path(args.path).exists()
    selection = [] if is_finding or args.command else [locations.locate(args.path)]
    versions = _versions(args.cli, args.good, args.bad)
    for option, value in (("-k", args.k), ("--via", args.via), ("--repeat", args.repeat)):
        selection += [option, value] if value else []
    selection += options.words(args, options.LIVE)
    if is_finding and selection:
        raise UsageError(f"{selection[0]} is for claims, and {args.path} is a finding")
    if args.command:
        judge = _bisect_command.judge(args, selection)
    elif is_finding:
        judge = _finding_judge(args.path.lower(), args.cli, versions, args.evidence)
    else:
        judge = partial(_claim_trial, selection, args.cli, versions, args.evidence)
    print(f"{len(versions)} published versions of {args.cli} from {versions[0]} to {versions[-1]}")

    def attempt(version: str) -> Trial:
        print(f"  {version}: ", end="", flush=True)
        trial = judge(version)
        print(printable(trial.summary), flush=True)
        return trial

    try:
        found = find_boundary(versions, attempt)
    except NoBoundary as error:
        raise ClivetError(printable(str(error))) from error
    for version, reason in found.skipped.items():
        print(f"skipped {version}: {printable(reason)}")
    if found.hidden:
        print(f"the change may have come with a skipped version: {', '.join(found.hidden)}")
    print(
        f"first changed: {args.cli} {found.first_changed} (last as before: {found.last_as_before})"
    )
    return 0


def _versions(cli: str, good: str, bad: str) -> list[str]:
    """The published versions from `good` to `bad`, in that direction."""
    if "@" in cli or "=" in cli:
        raise UsageError("--cli takes a name alone here; --good and --bad give the versions")
    published = builds.published(cli)
    ends = [str(builds.parse(f"{cli}@{end}").version) for end in (good, bad)]
    for end in ends:
        if end not in published:
            older = [v for v in published if version_key(v) < version_key(end)]
            nearest = published[max(0, len(older) - 1) : len(older) + 1]
            raise UsageError(f"{cli} {end} is not a published release; try {' or '.join(nearest)}")
    start, stop = (published.index(end) for end in ends)
    if start == stop:
        raise UsageError("--good and --bad are the same version")
    return list(published[start : stop + 1] if start < stop else published[stop : start + 1][::-1])


def _finding_judge(
    id: str, cli: str, versions: Sequence[str], evidence: Path
) -> Callable[[str], Trial]:
    """Each version plays only the situation that shows the finding."""
    for end in (versions[0], versions[-1]):
        keeping.check_age(cli, end)
    ends = [keeping.ensure(evidence, builds.Spec(cli, v)) for v in (versions[0], versions[-1])]
    found = next((f for f in surveys.compare(ends[0], ends[1]).findings if f.id == id), None)
    if found is None:
        raise UsageError(
            f"`clivet diff {cli} {versions[0]} {versions[-1]} --all` has no finding {id}"
        )
    print(printable(f"{found.title}: {found.items[0].subject}"))
    repeat = Repeat(found, ends[0], ends[1])

    def judge(version: str) -> Trial:
        try:
            shown = repeat.shows(ends[0], repeat.play(version))
        except ClivetError as error:
            shown = str(error)
        if isinstance(shown, str):
            return Trial(None, shown)
        return Trial({(id, "survey"): shown}, "changed" if shown else "as before")

    return judge


def _claim_trial(
    selection: Sequence[str], cli: str, versions: Sequence[str], evidence: Path, version: str
) -> Trial:
    is_end = version in (versions[0], versions[-1])
    return _run_once([*selection, "--cli", f"{cli}@{version}"], evidence, is_end)


def _run_once(arguments: Sequence[str], evidence: Path, is_end: bool) -> Trial:
    """A process of its own for each version frees that build for eviction from the cache."""
    with tempfile.TemporaryDirectory(prefix="clivet-bisect-") as scratch:
        code, output = _clivet(["run", *arguments, "--evidence", scratch])
        records = store.load(Path(scratch))
    for record in records:
        store.write(evidence, record)
    if records:
        return trial_of([result for record in records for result in record.results])
    if is_end and code in (2, 5):
        print("nothing ran", flush=True)
        raise UsageError(output.replace("clivet: ", "").strip())
    return Trial(None, output.strip().rpartition("\n")[2])


def _clivet(arguments: Sequence[str]) -> tuple[int, str]:
    with subprocess.Popen(
        [sys.executable, "-m", "clivet", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={**os.environ, "PYTHONIOENCODING": "utf-8"},
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            output = process.communicate()[0]
        except KeyboardInterrupt:
            process.communicate()  # Ctrl-C reached the run too. Let it clear its labs away.
            raise
    return process.returncode, output
