"""`clivet diff`: what changed between two versions of a CLI."""

import argparse
import contextlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from clivet import builds, clis
from clivet.commands._evidence import add_evidence_option, write_out
from clivet.errors import UsageError
from clivet_reports import diff as claims
from clivet_reports import store, surveys
from clivet_reports.errors import ReportError
from clivet_reports.record import Record
from clivet_reports.surveys import Comparison, Survey, layout, mentions, prose, survey, text
from clivet_reports.versions import version_key
lazy from clivet.survey import keeping
lazy from clivet.survey.again import Repeat
lazy from clivet_reports.render import as_json, render


@dataclass
class _Pair:
    cli: str
    before: str
    after: str
    surveyed: tuple[Survey, Survey] | None = None
    comparison: Comparison | None = None
    claims: claims.Diff | None = None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "With both versions named, it fetches and surveys whichever the evidence lacks."
        " It needs no account, and the CLI reaches nothing but a scripted model."
    )
    parser.add_argument(
        "cli", nargs="?", type=str.lower, metavar="CLI", help="default: each one in the evidence"
    )
    parser.add_argument(
        "before", nargs="?", type=_version, metavar="A", help="default: the last tested but one"
    )
    parser.add_argument(
        "after", nargs="?", type=_version, metavar="B", help="or `latest`; default: the last tested"
    )
    parser.add_argument("--all", action="store_true", help="every finding, whole, with text diffs")
    parser.add_argument(
        "--show",
        type=str.lower,
        metavar="ID",
        help="one finding, whole, with its situation run again",
    )
    parser.add_argument(
        "--in",
        dest="sources",
        action="append",
        type=Path,
        metavar="PATH",
        help="mark what this source names, and exit 1 if that is likely breakage; may be repeated",
    )
    parser.add_argument("--no-run", action="store_true", help="read the evidence alone")
    add_evidence_option(parser)
    parser.add_argument("--format", choices=["txt", "md", "json"], default="txt")


def run(args: argparse.Namespace) -> int:
    for path in args.sources or ():
        if not path.exists():
            raise UsageError(f"--in: there is no file or folder {path}")
    records = store.load(args.evidence)
    published = args.after and "+" not in args.before + args.after  # As in 1.2.3+local.0a1b2c3d.
    runs = bool(published and not args.no_run and clis.parts(args.cli).survey)
    pairs = [_surveyed(args)] if runs else _recorded(args, records)
    for pair in pairs:
        _compare(pair, records)
    compared = [pair.comparison for pair in pairs if pair.comparison]
    if (args.sources or args.show) and not compared:
        raise UsageError("--in and --show need surveys: name both versions, without --no-run")
    findings = [finding for comparison in compared for finding in comparison.findings]
    if args.sources:
        mentions.mark(findings, args.sources)
    if args.show:
        pairs = [_only(args.show, pairs, runs)]
    write_out(_drawn(pairs, args.format, whole=bool(args.all or args.show)))
    if any(comparison.compared == 0 for comparison in compared):
        return 1
    return int(any(finding.mentions and finding.rank == "breakage" for finding in findings))


def _surveyed(args: argparse.Namespace) -> _Pair:
    first, second = (builds.parse(f"{args.cli}@{v}") for v in (args.before, args.after))
    for spec in (first, second):
        keeping.check_age(spec.cli, str(spec.version))
    old = keeping.ensure(args.evidence, first)
    # A version against itself is a test for noise, so that takes a second survey.
    new = keeping.fresh(second) if first == second else keeping.ensure(args.evidence, second)
    return _Pair(args.cli, old.version, new.version, (old, new))


def _recorded(args: argparse.Namespace, records: Sequence[Record]) -> list[_Pair]:
    files = survey.index(args.evidence)
    known = {cli: set(versions) for cli, versions in claims.tested_versions(records).items()}
    for (cli, _), paths in files.items():
        known.setdefault(cli, set()).update(paths)
    tested = {cli: sorted(known[cli], key=version_key) for cli in sorted(known)}
    if not records and not files:
        raise UsageError(
            f"{args.evidence} holds no evidence: name two versions, as in"
            " `clivet diff codex 0.168.0 latest`, or pass --evidence"
        )
    if args.cli and args.cli not in tested:
        raise UsageError(
            f"{args.evidence} holds no result for {args.cli}; it has: {', '.join(tested)}"
        )
    if args.before:
        last = tested[args.cli][-1]
        before, after = (last if v in (None, "latest") else v for v in (args.before, args.after))
        pairs = [_Pair(args.cli, before, after)]
    else:
        names = [args.cli] if args.cli else tested
        pairs = [_Pair(cli, tested[cli][-2], tested[cli][-1]) for cli in names if tested[cli][1:]]
    if not pairs:
        raise UsageError("a diff needs two tested versions: name them, as in `clivet diff CLI A B`")
    for pair in pairs:
        for cli, platform in sorted(files, key=lambda line: line[1] != builds.platform_tag()):
            paths = files[cli, platform]
            if cli == pair.cli and {pair.before, pair.after} <= paths.keys():
                pair.surveyed = survey.read(paths[pair.before]), survey.read(paths[pair.after])
                break
    return pairs


def _compare(pair: _Pair, records: Sequence[Record]) -> None:
    if pair.surveyed:
        cache = builds.cache_directory()
        texts = prose.load(cache, pair.cli, pair.before) | prose.load(cache, pair.cli, pair.after)
        pair.comparison = surveys.compare(*pair.surveyed, texts)
    with contextlib.suppress(*([ReportError] if pair.surveyed else [])):
        pair.claims = claims.compare(records, pair.cli, pair.before, pair.after)


def _only(id: str, pairs: Sequence[_Pair], runs: bool) -> _Pair:
    for pair in pairs:
        if not (pair.comparison and pair.surveyed):
            continue
        for finding in (f for f in pair.comparison.findings if f.id == id):
            pair.comparison.findings, pair.comparison.gaps, pair.claims = [finding], [], None
            repeat = Repeat(finding, *pair.surveyed)
            observed = pair.surveyed[1].situations[repeat.situation]
            said = [
                f"{repeat.situation}: {observed.about}",
                *(f"  $ {c}" for c in observed.commands),
            ]
            print(*map(text.safe, said), sep="\n", file=sys.stderr)
            if runs:
                seen = repeat.shows(repeat.play(pair.before), repeat.play(pair.after))
                verdict = seen if isinstance(seen, str) else f"{'' if seen else 'NOT '}seen again"
                print(text.safe(f"Played on both versions just now: {verdict}"), file=sys.stderr)
            return pair
    raise UsageError(f"these versions have no finding {id}; --all lists each with its id")


def _drawn(pairs: Sequence[_Pair], form: str, whole: bool) -> str:
    if form == "json":
        return as_json([_as_data(pair) for pair in pairs])
    parts = []
    for pair in pairs:
        diff, verdicts = pair.claims, ""
        if diff and pair.comparison and not whole:  # The survey has told of the shapes.
            diff = msgspec.structs.replace(diff, log=[], protocol=[], tools=[], not_compared=[])
        if diff and (diff.verdicts or whole or not pair.comparison):
            verdicts = render(f"diff.{form}", diffs=[diff])
        if pair.comparison:
            room = max(layout.MOST_LINES // 2, layout.MOST_LINES - len(verdicts.splitlines()) - 1)
            page = layout.lay_out(pair.comparison, None if whole else room)
            parts.append(
                text.as_text(page) if form == "txt" else render("diff.survey.md", page=page)
            )
        parts += filter(None, [verdicts])
    return ("\n" if form == "txt" else "").join(parts)


def _as_data(pair: _Pair) -> dict[str, object]:
    diff = pair.claims or claims.Diff(pair.cli, pair.before, pair.after, 0, [], [], [], [], [])
    return msgspec.structs.asdict(diff) | {"survey": pair.comparison}


def _version(text: str) -> str:
    """Takes a version as `--cli` does, too: `codex@0.162.1`, `v0.162.1`."""
    return text.rpartition("@")[2].lower().removeprefix("v")
