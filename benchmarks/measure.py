"""What the benchmarks share: timing rivals in turn, and a table of ratios against targets."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path


def timed(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def command_time(*argv: str, cwd: str) -> float:
    program = Path(sys.executable).with_name(argv[0])
    return timed(
        lambda: subprocess.run([program, *argv[1:]], cwd=cwd, check=True, capture_output=True)
    )


def medians(jobs: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """Each job returns its own seconds. They take turns, so that a drift in load hits all alike."""
    samples: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds + 1):
        for name, job in jobs.items():
            samples[name].append(job())
    # The first round only warms the file cache.
    return {name: statistics.median(times[1:]) for name, times in samples.items()}


@dataclass
class Table:
    """Prints a Markdown row per figure as it comes. End with `raise SystemExit(table.missed)`."""

    missed: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        print("| Work | Measured | Target | Met | Detail |\n|---|---|---|---|---|", flush=True)

    def row(
        self,
        work: str,
        value: float,
        unit: str = "x",
        *,
        at_most: float | None = None,
        at_least: float | None = None,
        detail: str = "",
    ) -> None:
        target, met = "", ""
        if at_most is not None:
            target, met = f"at most {at_most:g} {unit}", "yes" if value <= at_most else "no"
        elif at_least is not None:
            target, met = f"at least {at_least:g} {unit}", "yes" if value >= at_least else "no"
        self.missed |= met == "no"
        print(f"| {work} | {value:.3g} {unit} | {target} | {met} | {detail} |", flush=True)
