"""A made-up page for the browser tests, with one of everything that it can show."""

import os
import shutil
from datetime import date

import pytest

from clivet_reports import report, store, surveys
from clivet_reports.notes import Note
from clivet_reports.record import Check
from clivet_reports.render import render
from clivet_reports.surveys.survey import Observed, Survey
from tests.reports.made import HOSTILE, record, result, saved

SPACED = "one\n  two   three\r\n"
NOTE = Note(
    id="desktop",
    claim="The app wakes.",
    cli="claude",
    versions="2.0.0",
    outcome="holds",
    basis="manual",
    date=date(2030, 1, 1),
    reference="Opened the app.",
)


def survey(version, *tools, digest="d"):
    facts = {f"tool\t{name}": ("function",) for name in ("Kept", *tools)}
    turn = Observed(
        about="a turn", digest=digest, scenes={"": facts | {"ending": ("exit code 0",)}}
    )
    where = {"cli": "codex", "version": version, "platform": "linux-x64"}
    return Survey(**where, sha256="", date="", situations={"turn": turn})


SURVEYS = [
    survey("0.36.0", digest="other"),
    survey("0.37.0", "Lost"),
    survey("0.38.0", "Lost", "Brief"),
    survey("0.39.0"),
]


def needs(found, name):
    """CI sets the variable, so that no test is skipped there."""
    absent = not found and not os.environ.get("CLIVET_TEST_TOOLS")
    return pytest.mark.skipif(absent, reason=f"{name} is not installed")


def program(*names):
    return next(filter(None, map(shutil.which, names)), None)


def codex(number):
    return record(
        f"0.{number}.0",
        result(outcome="fails" if number < 3 else "holds"),
        result("stop", "fails" if number == 39 else "holds", reason="It went on."),
        result("belief", *(["fails"] if number >= 38 else []), known="Changed." * (number >= 38)),
    )


def write_page(folder):
    checks = (Check(id="acted", passed=False, found=SPACED, events=(HOSTILE, SPACED)),)
    saved(
        folder,
        *map(codex, range(40)),
        record(
            "1.0.0",
            result("hostile", "fails", claim=HOSTILE, checks=checks),
            result("mine", basis="test", via="command", asked="bare", controls=()),
            result("zz-broken", "error"),
            result("zz-absent", "not-run"),
            cli="grok",
        ),
        record("0.39.0", platform="darwin-arm64"),
        record("0.39.0", result(outcome="flaky", held=2, runs=3), mode="live", endpoint="proxy"),
    )
    path = folder / "page.html"
    data = report.build(store.load(folder), [NOTE], surveys.history(SURVEYS))
    path.write_text(render("report.html", report=data), encoding="utf-8")
    return path.as_uri()
