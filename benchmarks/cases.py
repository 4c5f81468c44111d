"""`clivet run` on one and on twenty cases, against promptfoo and the bare CLI."""

import argparse
import math
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks import rivals
from benchmarks.floor import PROMPT, bare_turn
from benchmarks.measure import Table, command_time, medians, timed
from clivet.builds import Build

MANY = 20
SCENARIO = f"""\
claim: A task runs a command.
steps:
  - spawn: {{name: child, tier: full, prompt: "{PROMPT}"}}
  - wait: child
expect:
  - file: {{path: ran.txt, contains: ran}}
  - log: {{task: child, kind: turn_end, status: completed, count: 1}}
"""


def clivet_run(build: Build, cases: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for number in range(cases):
            Path(folder, f"case-{number}.yaml").write_text(SCENARIO, encoding="utf-8")
        # Two at a time, like the floor and promptfoo. Left to itself, clivet would run four.
        workers = ["--", "-n2", "--maxschedchunk=1"] if cases > 1 else []
        spec = f"{build.cli}@{build.version}"
        return command_time("clivet", "run", ".", "--cli", spec, *workers, cwd=folder)


def bare_turns(build: Build) -> float:
    with ThreadPoolExecutor(2) as pool:
        return timed(lambda: list(pool.map(bare_turn, [build] * MANY)))


def cases(table: Table, build: Build, args: argparse.Namespace) -> None:
    jobs = {
        "floor": partial(bare_turns, build),
        "one": partial(clivet_run, build, 1),
        "many": partial(clivet_run, build, MANY),
        "twice": partial(clivet_run, build, 2 * MANY),
    }
    if args.rivals:
        jobs["their one"] = partial(rivals.promptfoo, args.rivals, build, 1)
        jobs["their many"] = partial(rivals.promptfoo, args.rivals, build, MANY)
    took = medians(jobs, args.rounds)

    def row(work: str, above: float, below: float, **target: float) -> None:
        if not math.isnan(above):
            detail = f"{above:.2f} s / {below:.2f} s"
            table.row(f"{build.cli}: {work}", above / below, detail=detail, **target)

    row(f"{MANY} further cases / floor", took["twice"] - took["many"], took["floor"], at_most=1.2)
    if args.rivals:
        row("promptfoo / `clivet run`, one case", took["their one"], took["one"], at_least=2)
        row(f"promptfoo / `clivet run`, {MANY} cases", took["their many"], took["many"], at_least=1)


def idle_plugin(table: Table, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_a.py").write_text("def test_a():\n    pass\n", encoding="utf-8")
        pytest = partial(command_time, "pytest", "-q", cwd=folder)
        took = medians({"on": pytest, "off": partial(pytest, "-p", "no:clivet")}, rounds * 10)
    extra = (took["on"] - took["off"]) * 1000
    table.row("pytest with no scenarios, added time", extra, "ms", at_most=15)


if __name__ == "__main__":
    raise SystemExit(rivals.contest(__doc__, 3, idle_plugin, cases))
