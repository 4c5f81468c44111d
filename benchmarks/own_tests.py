"""What `agent_lab` and `clivet exec` add to one turn of the bare CLI in print mode."""

import argparse
import json
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.floor import PROMPT, call, turn_time
from benchmarks.measure import Table, command_time, medians
from clivet import builds, clis
from clivet.lab import Lab

_FURTHER = 4
# Each test times its own turn, so that what is left of a run is all that pytest and the lab cost.
_TESTS = f"""
import os, subprocess, time, json, pytest

@pytest.mark.parametrize("n", range(int(os.environ["TESTS"])))
def test_turn(agent_lab, n):
    argv = [agent_lab.binary, *json.loads(os.environ["WORDS"])]
    began = time.perf_counter()
    subprocess.run(argv, cwd=agent_lab.work, stdin=subprocess.DEVNULL, check=True)
    with open("turns", "a") as file:
        print(time.perf_counter() - began, file=file)
    assert (agent_lab.work / "ran.txt").exists(), {PROMPT!r}
"""


def bare(build: builds.Build) -> float:
    words = clis.integration(build.cli).one_turn(PROMPT)
    with Lab([build]) as lab:
        return turn_time(lab, partial(call, lab, lab.executable(build.cli), *words))


def through_exec(build: builds.Build) -> float:
    words = [build.cli, *clis.integration(build.cli).one_turn(PROMPT)]
    with tempfile.TemporaryDirectory() as folder:
        spec = f"--cli={build.cli}@{build.version}"
        seconds = command_time("clivet", "exec", spec, "--", *words, cwd=folder)
        Path(folder, "ran.txt").unlink()
    return seconds


def through_pytest(build: builds.Build, tests: int, less_turns: bool = False) -> float:
    """With no tests, the run has one plain test, which is pytest's own cost."""
    words = json.dumps(clis.integration(build.cli).one_turn(PROMPT))
    source = _TESTS.replace('os.environ["TESTS"]', str(tests))
    source = source.replace('os.environ["WORDS"]', repr(words))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_it.py").write_text(source if tests else "def test_it(): pass", "utf-8")
        spec = [f"--cli={build.cli}@{build.version}"] * bool(tests)
        seconds = command_time("pytest", "-q", *spec, cwd=folder)
        turns = Path(folder, "turns").read_text("ascii").split() if less_turns else []
    return seconds - sum(map(float, turns))


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specs", nargs="*", default=clis.defaults())
    parser.add_argument("--rounds", type=int, default=9)
    args, table = parser.parse_args(), Table()
    for build in map(builds.fetch, args.specs):
        jobs = {
            "bare": partial(bare, build),
            "exec": partial(through_exec, build),
            "pytest": partial(through_pytest, build, 0),
            "fixture": partial(through_pytest, build, 1),
            "first": partial(through_pytest, build, 1, less_turns=True),
            "more": partial(through_pytest, build, 1 + _FURTHER, less_turns=True),
        }
        took = medians(jobs, args.rounds)
        turn = f"the turn takes {took['bare'] * 1000:.0f} ms"
        added = took["exec"] - took["bare"]
        table.row(f"{build.cli}: `clivet exec` adds", added, "s", at_most=0.3, detail=turn)
        added = took["fixture"] - took["pytest"] - took["bare"]
        detail = f"beside {took['pytest'] * 1000:.0f} ms for pytest itself"
        table.row(f"{build.cli}: `agent_lab` adds", added, "s", at_most=0.3, detail=detail)
        further = (took["more"] - took["first"]) / _FURTHER
        work, detail = f"{build.cli}: a further lab / the turn", f"{further * 1000:.0f} ms"
        table.row(work, further / took["bare"], at_most=0.1, detail=detail)
    return table.missed


if __name__ == "__main__":
    raise SystemExit(main())
