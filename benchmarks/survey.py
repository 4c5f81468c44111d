"""What a survey costs beside the CLI's own work, and how long two take to compare.

python benchmarks/survey.py [SPEC...] [--only PATTERN]
"""

import argparse
import fnmatch
import os
import tempfile
import time
from pathlib import Path

import msgspec
from measure import Table, command_time, medians

from clivet import builds, clis
from clivet.survey import keeping, plan
from clivet_reports.surveys import Survey, survey


def cpu() -> tuple[float, float]:
    """Of this process, and of the children that it has waited for."""
    times = os.times()
    return times.user + times.system, times.children_user + times.children_system


def unlike(taken: Survey) -> Survey:
    """A later version in which a tenth of all facts have gone, as between versions far apart."""
    later = msgspec.json.decode(msgspec.json.encode(taken), type=Survey)
    later.version = "999.0.0"
    for observed in later.situations.values():
        for name, facts in observed.scenes.items():
            observed.scenes[name] = {k: v for n, (k, v) in enumerate(facts.items()) if n % 10 != 9}
    return later


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specs", nargs="*", default=clis.defaults())
    parser.add_argument("--only", default="*", help="the situations to play, for a quick try")
    args = parser.parse_args()
    table = Table()
    for spec in map(builds.parse, args.specs):
        build = builds.fetch(spec)
        names = fnmatch.filter(plan.load(spec.cli).situations, args.only)
        before, started = cpu(), time.perf_counter()
        taken = keeping.fresh(spec, names, quiet=True)
        seconds = time.perf_counter() - started
        own, theirs = (after - earlier for after, earlier in zip(cpu(), before, strict=True))
        detail = f"{theirs:.1f} s in the CLI and what it started, {own:.1f} s in clivet"
        table.row(f"CPU of a survey of {build}", 1 + own / theirs, at_most=1.2, detail=detail)
        detail = f"{len(names)} situations on {os.process_cpu_count()} cores"
        table.row(f"A survey of {build}", seconds, "s", at_most=45, detail=detail)
        with tempfile.TemporaryDirectory() as folder:
            sizes = [survey.write(Path(folder), s).stat().st_size for s in (taken, unlike(taken))]
            diff = ("clivet", "diff", spec.cli, build.version, "999.0.0", "--evidence", folder)
            job = {"diff": lambda diff=diff: command_time(*diff, "--no-run", cwd=diff[-1])}
            detail = f"a survey is {sizes[0] / 1000:.0f} kB"
            seconds = medians(job, 3)["diff"]
        table.row(f"A diff of two surveys of {spec.cli}", seconds, "s", at_most=1, detail=detail)
    raise SystemExit(table.missed)


if __name__ == "__main__":
    main()
