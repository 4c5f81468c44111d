"""Times `clivet report` and `clivet diff` on made-up evidence, and the HTML page in Chromium."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.measure import Table, medians, timed
from clivet_reports import store
from clivet_reports.assemble import Observation, Target, assemble
from clivet_reports.record import Check, Control, Outcome, Result, Shape

# About as much text per cell, and as many shapes, as the project's own catalogue records.
EVENT = 'tool_call "echo <mark> > steered.txt && head -n 1 [lab]/gates/0-work"'
SHAPES = tuple(
    Shape(
        source="log", kind=f"kind-{n}", fields=tuple(f"payload.field_{f}:string" for f in range(20))
    )
    for n in range(20)
)


def result(number: int, outcome: Outcome) -> Result:
    checks = [
        Check(
            id=f"check-{n}", passed=outcome == "holds", wanted="one user event", events=(EVENT,) * 2
        )
        for n in range(3)
    ]
    return Result(
        id=f"claim-{number}",
        via="dispatch",
        outcome=outcome,
        claim=f"Claim {number} says that a message sent during a turn reaches the model in it.",
        topic=f"topic-{number % 12}",
        path=f"scenarios/claim-{number}.yaml",
        digest=f"{number:016x}",
        steps=("spawn child", "reach work", "send child", "release work", "wait child"),
        checks=tuple(checks),
        controls=(Control(change="without steer", breaks="check-0", bit=True),),
    )


def fill(folder: Path, versions: int, claims: int) -> None:
    """Every fifth claim changes at some version."""
    for version in range(versions):
        target = Target(
            cli="codex", version=f"0.{version}.0", platform="linux-x64", mode="scripted"
        )
        cells = [
            Observation(
                target=target,
                result=result(n, "fails" if n % 5 == 0 and version < n % versions else "holds"),
                shapes=SHAPES,
            )
            for n in range(claims)
        ]
        store.write(folder, assemble(cells, "0")[0])


def time_page(path: Path, chromium: str, table: Table) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()

        def until_drawn(action: partial[object]) -> float:
            drawn = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
            return timed(lambda: (action(), page.evaluate(drawn)))

        actions = {
            "Open the page": partial(page.goto, path.as_uri()),
            "Turn to older versions": partial(page.dispatch_event, "#older-codex", "click"),
            "Open a cell": partial(page.dispatch_event, "td button", "click"),
            "Filter by outcome": partial(page.goto, f"{path.as_uri()}#?outcome=fails"),
            "Search": partial(page.fill, "[name=q]", "message"),
            "Compare the oldest version with the newest": partial(
                page.goto, f"{path.as_uri()}#?page=compare&from=0.0.0"
            ),
            "Show the releases": partial(page.goto, f"{path.as_uri()}#?page=releases"),
        }
        jobs = {name: partial(until_drawn, action) for name, action in actions.items()}
        jobs["Close it"] = partial(until_drawn, partial(page.goto, "about:blank"))
        times = medians(jobs, 3)
    for name in actions:
        table.row(name, times[name], "s", detail=f"a page of {path.stat().st_size / 1e6:.1f} MB")


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--versions", type=int, default=200)
    parser.add_argument("--claims", type=int, default=300)
    args = parser.parse_args()
    table = Table()
    with tempfile.TemporaryDirectory() as scratch:
        evidence = Path(scratch, "evidence")
        fill(evidence, args.versions, args.claims)
        size = sum(path.stat().st_size for path in evidence.iterdir())
        detail = f"{args.versions} versions, {args.claims} claims, {size / 1e6:.0f} MB"

        def clivet(words: str) -> float:
            command = [sys.executable, "-m", "clivet", *words.split(), "--evidence", evidence]
            return timed(
                partial(subprocess.run, command, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
            )

        commands = ["report", "report --out page.html", "report --format json", "diff codex"]
        for words, seconds in medians({c: partial(clivet, c) for c in commands}, 3).items():
            table.row(f"`clivet {words}`", seconds, "s", at_most=2, detail=detail)
        if chromium := shutil.which("chromium"):
            time_page(Path(scratch, "page.html"), chromium, table)
    return table.missed


if __name__ == "__main__":
    raise SystemExit(main())
