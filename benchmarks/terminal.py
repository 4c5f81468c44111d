"""How soon a 10,000-character prompt is in the log, once the interface is ready.

python -m benchmarks.terminal [--rounds 50]
"""

import argparse
import os
import statistics
import time

from benchmarks.measure import Table
from clivet import builds, clis
from clivet.deadline import Deadline
from clivet.errors import CliError
from clivet.lab import Lab
from clivet.terminal.session import Terminal
from clivet_runtime.sandbox import unavailable

TARGET_SECS = 1.0


def prompt(number: int) -> str:
    line = '第{0}行 😀👩‍💻 <item id="{0}">a &amp; b</item> C:\\temp\\new\\{0} \\n \\\n'
    text = f"Round {number}.\n" + "".join(map(line.format, range(100)))
    return (text + "one very long line 长 " * 500)[:9_999] + "."


def round_secs(build: builds.Build, number: int, sandbox: bool) -> float | None:
    """A cold start in a new home. None unless the log has the very text, once."""
    text = prompt(number)
    with Lab([build]) as lab:
        cwd = lab.home if sandbox else lab.workspace
        with Terminal(lab, build.cli, Deadline(30), cwd=cwd, sandbox=sandbox) as terminal:
            try:
                terminal.open()
                started = time.perf_counter()
                terminal.submit(text)
                took = time.perf_counter() - started
                terminal.settle()
            except TimeoutError, CliError:
                return None
            return took if terminal.log.prompts() == [text] else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=50)
    rounds = parser.parse_args().rounds
    cases = [(cli, False) for cli in clis.defaults()]
    if not unavailable(os.environ):
        cases.append(("claude", True))
    table = Table()
    for cli, sandbox in cases:
        build = builds.fetch(cli)
        results = [round_secs(build, number, sandbox) for number in range(rounds)]
        times = [secs for secs in results if secs is not None]
        spread = (
            f", median {statistics.median(times):.2f} s, slowest {max(times):.2f} s"
            if times
            else ""
        )
        table.row(
            f"10,000 characters logged within 1 s, {cli}{' in the sandbox' * sandbox}",
            sum(secs <= TARGET_SECS for secs in times),
            f"of {rounds}",
            at_least=rounds,
            detail=f"{len(times)} verbatim{spread}",
        )
    raise SystemExit(table.missed)


if __name__ == "__main__":
    main()
