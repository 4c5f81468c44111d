"""`clivet diff`: what changed between two versions of a CLI."""

import argparse

from clivet.commands._evidence import add_evidence_option, load_evidence, write_out
from clivet.errors import UsageError
from clivet_reports.diff import compare, tested_versions
from clivet_reports.render import as_json, render


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "cli", nargs="?", type=str.lower, metavar="CLI", help="default: each one in the evidence"
    )
    parser.add_argument(
        "before", nargs="?", type=_version, metavar="A", help="default: the last tested but one"
    )
    parser.add_argument(
        "after", nargs="?", type=_version, metavar="B", help="default: the last tested"
    )
    add_evidence_option(parser)
    parser.add_argument("--format", choices=["txt", "md", "json"], default="txt")


def run(args: argparse.Namespace) -> int:
    records = load_evidence(args.evidence)
    tested = tested_versions(records)
    if args.cli and args.cli not in tested:
        raise UsageError(
            f"{args.evidence} holds no result for {args.cli}; it has: {', '.join(tested)}"
        )
    if args.before:
        last = tested[args.cli][-1]
        before, after = (last if v in (None, "latest") else v for v in (args.before, args.after))
        pairs = [(args.cli, before, after)]
    else:
        clis = [args.cli] if args.cli else tested
        pairs = [(cli, tested[cli][-2], tested[cli][-1]) for cli in clis if len(tested[cli]) > 1]
    if not pairs:
        raise UsageError(
            "a diff needs two tested versions: run `clivet run --cli CLI@VERSION` first"
        )
    diffs = [compare(records, *pair) for pair in pairs]
    write_out(
        as_json(diffs) if args.format == "json" else render(f"diff.{args.format}", diffs=diffs)
    )
    return 0


def _version(text: str) -> str:
    """Takes a version as `--cli` does, too: `codex@0.162.1`, `v0.162.1`."""
    return text.rpartition("@")[2].lower().removeprefix("v")
