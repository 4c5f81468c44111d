"""One turn through the `dispatch` command, against the bare CLI and acpx."""

import argparse
import sys
from functools import partial

from benchmarks import rivals
from benchmarks.floor import PROMPT, bare_turn, call, turn_time
from benchmarks.measure import Table, medians, timed
from clivet.builds import Build
from clivet.lab import Lab


def through_command(build: Build, *, one: bool, warm: bool) -> float:
    def job() -> None:
        call(lab, "dispatch", "run" if one else "spawn", build.cli, "--tier", "full", PROMPT)
        if not one:
            call(lab, "dispatch", "wait")
            call(lab, "dispatch", "inbox")

    with Lab([build]) as lab:
        if warm:
            lab.start_daemon()
        return turn_time(lab, job)


def through_api(build: Build) -> float:
    with Lab([build]) as lab:
        client = lab.start_daemon()
        return turn_time(lab, lambda: client.run(build.cli, PROMPT, tier="full"))


def status(table: Table, rounds: int) -> None:
    with Lab([]) as lab:
        lab.start_daemon()
        commands = {"status": ("dispatch", "status"), "python": (sys.executable, "-c", "pass")}
        jobs = {name: partial(timed, partial(call, lab, *argv)) for name, argv in commands.items()}
        took = medians(jobs, rounds * 4)
    ratio = took["status"] / took["python"]
    table.row("`dispatch status` / `python -c pass`", ratio, at_most=2.5, detail=_detail(took))


def turns(table: Table, build: Build, args: argparse.Namespace) -> None:
    jobs = {
        "floor": partial(bare_turn, build),
        "API": partial(through_api, build),
        "run": partial(through_command, build, one=True, warm=True),
        "three": partial(through_command, build, one=False, warm=True),
        "cold": partial(through_command, build, one=True, warm=False),
    }
    if args.rivals:
        jobs["acpx"] = partial(rivals.acpx, args.rivals, build)
    took = medians(jobs, args.rounds)

    def row(work: str, above: str, below: str, **target: float) -> None:
        detail = _detail({name: took[name] for name in (above, below)})
        table.row(f"{build.cli}: {work}", took[above] / took[below], detail=detail, **target)

    row("`Client.run` / floor", "API", "floor", at_most=1.1)
    row("`dispatch run` / floor", "run", "floor", at_most=1.1)
    row("`spawn`, `wait`, `inbox` / floor", "three", "floor", at_most=1.2)
    row("`dispatch run` with no daemon / floor", "cold", "floor")
    if args.rivals:
        row("`acpx exec` / floor", "acpx", "floor")
        row("`acpx exec` / `dispatch run`", "acpx", "run")
        row("`acpx exec` / `dispatch run` with no daemon", "acpx", "cold", at_least=2.5)


def _detail(took: dict[str, float]) -> str:
    return " / ".join(f"{seconds * 1000:.0f} ms" for seconds in took.values())


if __name__ == "__main__":
    raise SystemExit(rivals.contest(__doc__, 9, status, turns))
