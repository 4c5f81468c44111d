"""`clivet list`: the claims that a run would cover. It starts no CLI."""

import argparse
import contextlib
import io
import json
import sys
from collections.abc import Sequence
from itertools import groupby

lazy import pytest

from clivet import clis, locations
from clivet.commands._evidence import write_out
from clivet.commands._pytest import run_pytest
from clivet_reports.text import printable
lazy from clivet.plugin.cell import CELL, Declared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="as for `clivet run`")
    parser.add_argument("-k", metavar="EXPR", help="list the claims whose id, topic or CLI matches")
    parser.add_argument("--json", action="store_true", help="print one JSON object to a line")


class _Lister:
    def __init__(self) -> None:
        self.claims: dict[str, Declared] = {}
        self.faults: list[str] = []

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.faults.append(report.longreprtext)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for declared in (item.stash[CELL].declared for item in session.items if CELL in item.stash):
            self.claims[declared.claim.id] = declared


def run(args: argparse.Namespace) -> int:
    lister = _Lister()
    words = ["--collect-only", "-qqq", *(["-k", args.k] if args.k else [])]
    with contextlib.redirect_stdout(io.StringIO()):
        code = run_pytest(locations.choose(args.paths), words, [lister])
    if code:
        said = lister.faults or ["clivet: no claim matches"] * (code == 5)
        print(*said, sep="\n", file=sys.stderr)
        return code
    claims = sorted(lister.claims.values(), key=lambda each: (each.claim.topic, each.claim.id))
    write_out("".join(f"{line}\n" for line in (_as_json if args.json else _as_table)(claims)))
    return 0


def _as_json(claims: list[Declared]) -> list[str]:
    keys = {"id", "claim", "limits", "topic", "clis", "modes", "via", "needs"}
    return [
        json.dumps(
            each.claim.model_dump(include=keys)
            | {"basis": each.basis, "path": each.path, "digest": each.digest}
        )
        for each in claims
    ]


def _as_table(claims: list[Declared]) -> list[str]:
    width = max(len(each.claim.id) for each in claims)
    lines = []
    for topic, group in groupby((each.claim for each in claims), key=lambda claim: claim.topic):
        lines.append(printable(topic))
        lines += [
            f"  {claim.id:{width}}  {_named(claim.clis):17}  {printable(claim.claim)}"
            for claim in group
        ]
    return lines


def _named(names: Sequence[str]) -> str:
    """A claim for any CLI shows those of a plain run."""
    return ",".join(clis.defaults() if {*names} == {*clis.names()} else names)
