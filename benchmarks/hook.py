"""What the Codex plugin's hook costs: its start, and one call with and without a daemon."""

import argparse
import json
import subprocess
import sys

from benchmarks.measure import Table, medians, timed
from clivet.lab import Lab

CALL = {
    "id": 1,
    "method": "tools/call",
    "params": {"name": "remind", "arguments": {"session": "s"}},
}


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=30)
    rounds = parser.parse_args().rounds
    table = Table()
    with Lab([]) as lab:
        argv = ["dispatch", "mcp", "--codex-hooks"]
        starts = medians(
            {
                "hook": lambda: timed(lambda: lab.run(*argv, check=True)),
                "python": lambda: timed(lambda: lab.run(sys.executable, "-c", "pass")),
            },
            rounds,
        )
        floor = f"`python -c pass`: {starts['python'] * 1000:.0f} ms"
        table.row(
            "The hook's process starts", starts["hook"] * 1000, "ms", at_most=100, detail=floor
        )

        pipe = subprocess.PIPE
        with subprocess.Popen(argv, env=lab.env, stdin=pipe, stdout=pipe, bufsize=0) as hook:

            def call() -> None:
                assert hook.stdin and hook.stdout
                hook.stdin.write(json.dumps(CALL).encode() + b"\n")
                assert b'"isError": false' in hook.stdout.read(4096)

            for work, prepare in (("no daemon", list), ("a daemon", lab.start_daemon)):
                prepare()
                seconds = medians({work: lambda: timed(call)}, rounds * 10)[work]
                table.row(f"One hook call with {work}", seconds * 1000, "ms", at_most=1)
    return table.missed


if __name__ == "__main__":
    raise SystemExit(main())
