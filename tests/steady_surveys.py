"""Surveys each version again and again beside a spinning process on each core.

Run it as `python -m tests.steady_surveys [--runs 10] [--only PATTERN] [SPEC...]`. It exits 0 only
if every situation can be played, and no survey differs from the first.
"""

import argparse
import fnmatch
import os
import subprocess
import sys
from contextlib import ExitStack

from clivet import builds, clis
from clivet.survey import keeping, plan
from clivet_reports.surveys import compare, layout, prose, text
from tests.steady import SPIN


def steady_runs(spec, names, runs):
    first, steady = keeping.fresh(spec, names), 1
    for _ in range(runs - 1):
        later = keeping.fresh(spec, names)
        found = compare(first, later, prose.load(builds.cache_directory(), spec.cli, first.version))
        print(text.as_text(layout.lay_out(found, None)), end="", flush=True)
        errors = [o for survey in (first, later) for o in survey.situations.values() if o.error]
        steady += not found.findings and not errors
    return steady


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.steady_surveys", description=__doc__)
    parser.add_argument("specs", nargs="*", default=clis.defaults())
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--only", default="*", help="the situations to play")
    parser.add_argument("--idle", action="store_true", help="start no spinning processes")
    args = parser.parse_args()
    counts = {}
    with ExitStack() as stack:
        for _ in range(0 if args.idle else os.cpu_count()):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", SPIN])).kill)
        for spec in map(builds.parse, args.specs):
            names = fnmatch.filter(plan.load(spec.cli).situations, args.only)
            counts[spec] = steady_runs(spec, names, args.runs)
    for spec, steady in counts.items():
        print(f"{spec}: {steady} of {args.runs} surveys were the same as the first")
    sys.exit(any(steady != args.runs for steady in counts.values()))


if __name__ == "__main__":
    main()
