"""`clivet report`: renders the evidence."""

import argparse
import gc
import sys
from pathlib import Path

from clivet.commands._evidence import add_evidence_option, load_evidence, write_out
from clivet.errors import UsageError
from clivet_reports import page, report, store, surveys
from clivet_reports.files import replace_file
from clivet_reports.notes import load_notes
from clivet_reports.render import as_json, render

_FORMAT_OF_SUFFIX = {".html": "html", ".htm": "html", ".json": "json", ".svg": "badge"}
_TEMPLATES = {"md": "report.md", "html": "report.html", "short": "short.md", "badge": "badge.svg"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_evidence_option(parser)
    parser.add_argument(
        "--format",
        choices=[*_TEMPLATES, "json"],
        help="short is a line of Markdown for each CLI, and badge an SVG "
        "(default: by the name of --out, else md)",
    )
    parser.add_argument(
        "--changes", action="store_true", help="what changed in each release, from the surveys"
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="PATH",
        help="write here; Markdown goes between the file's markers",
    )
    parser.add_argument(
        "--check", action="store_true", help="write nothing; exit 1 if --out is out of date"
    )
    parser.add_argument(
        "--notes", type=_folder, metavar="DIR", help="default: `notes` beside the evidence"
    )
    parser.add_argument(
        "--templates", type=_folder, metavar="DIR", help="templates that replace the built-in ones"
    )


def run(args: argparse.Namespace) -> int:
    if args.check and not args.out:
        raise UsageError("--check needs --out, the page to compare with")
    kind = args.format or _FORMAT_OF_SUFFIX.get(args.out.suffix.lower() if args.out else "", "md")
    if args.changes and kind != "md":
        raise UsageError("--changes writes Markdown; the HTML page and the JSON have them already")
    text = _draw(args, kind)
    if not args.out:
        write_out(text)
        return 0

    existing = page.read_page(args.out)
    if kind in ("md", "short"):
        content = page.between_markers(args.out, existing, text)
    else:
        content = page.with_line_ends_of(existing, text)
    if content == existing:
        return 0
    if args.check:
        print(f"clivet: {args.out} is out of date: run this again without --check", file=sys.stderr)
        return 1
    replace_file(args.out, content)
    return 0


def _draw(args: argparse.Namespace, kind: str) -> str:
    gc.disable()  # A large store is millions of objects without a cycle among them.
    try:
        taken = surveys.load(args.evidence) if args.changes or kind in ("html", "json") else []
        if args.changes:
            if not taken:
                raise UsageError(
                    f"{args.evidence} holds no survey: `clivet diff CLI A B` takes two"
                )
            return surveys.history_page(taken, args.templates)
        notes = load_notes(args.notes or args.evidence.resolve().parent / "notes")
        releases = surveys.history(taken)
        records = store.load(args.evidence) if releases else load_evidence(args.evidence)
        data = report.build(records, notes, releases)
        if kind == "json":
            return as_json(data)
        return render(_TEMPLATES[kind], args.templates, report=data)
    finally:
        gc.enable()


def _folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text)
