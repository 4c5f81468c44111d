"""Runs the catalogue again and again beside a spinning process on each core.

Run it as `python -m tests.steady [--runs 10] [WORD...]`, where the words go to `clivet run`. It
exits 0 only if each run is green, and each check and control comes out as it did in the first.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack

from tests.scenario.project import Project

# It ends by itself if this script is killed.
SPIN = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(100_000))"


def verdicts(records):
    return {
        f"{result.id} on {record.cli} {record.version} via {result.via}": (
            result.outcome,
            [(check.id, check.passed) for check in result.checks],
            [(control.breaks, control.bit) for control in result.controls],
        )
        for record in records
        for result in record.results
    }


def differences(first, later):
    return [
        f"{cell}: {first.get(cell)} became {later.get(cell)}"
        for cell in sorted(first.keys() | later.keys())
        if first.get(cell) != later.get(cell)
    ]


def run(words):
    with tempfile.TemporaryDirectory() as folder:
        project, began = Project(folder), time.monotonic()
        with project.start("clivet", "run", *words) as process:
            output = process.communicate()[0]
        found = verdicts(project.records())
    counts = Counter(outcome for outcome, *_ in found.values())
    summary = ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())
    print(f"{summary} in {time.monotonic() - began:.0f} s, load {os.getloadavg()[0]:.0f}")
    if process.returncode:
        print(output.partition("= claims =")[0])
    return found, process.returncode == 0


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.steady", description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    args, words = parser.parse_known_args()
    sys.stdout.reconfigure(line_buffering=True)
    first, steady = None, 0
    with ExitStack() as stack:
        for _ in range(os.cpu_count()):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", SPIN])).kill)
        for number in range(1, args.runs + 1):
            print(f"run {number}: ", end="")
            found, green = run(words)
            first = first or found
            changed = differences(first, found)
            print(*changed, sep="\n", end="\n" * bool(changed))
            steady += green and not changed
    print(f"{steady} of {args.runs} runs were green and the same as the first")
    sys.exit(steady != args.runs)


if __name__ == "__main__":
    main()
