"""Live runs against a loopback endpoint that fails one request in five. None may give `fails`."""

import argparse
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from clivet import clis
from clivet.lab import Lab
from clivet.model import Fail, Reply, Response, Rule, Say
from clivet_reports import store

FAULTS: dict[str, Reply] = {
    "429": Fail(429, "Slow down.", headers={"retry-after": "1"}),
    "529": Fail(529, "Overloaded."),
    "500": Fail(500, "Internal error."),
    "broken stream": Response([Say("Half an ans")], cut="inside"),
}


def measure(cli: str, claim: str, runs: int, chance: random.Random) -> Counter[str]:
    given: Counter[str] = Counter()
    outcomes: Counter[str] = Counter()

    def fault(_: object) -> Reply:
        name = chance.choice(list(FAULTS))
        given[name] += 1
        return FAULTS[name]

    rules = [
        Rule(fault, request=kind, applies=lambda _: chance.random() < 0.2)
        for kind in ("main", "title", "side", "classifier", "reviewer")
    ]
    with Lab([], rules=rules) as endpoint, tempfile.TemporaryDirectory() as evidence:
        command = [sys.executable, "-m", "clivet", "run", claim, "--cli", cli, "--live"]
        command += ["--endpoint", endpoint.model.url(cli)]
        for run in range(runs):
            folder = Path(evidence, str(run))
            subprocess.run([*command, "--evidence", folder], capture_output=True, check=False)
            for result in (each for record in store.load(folder) for each in record.results):
                outcomes[result.outcome] += 1
                if result.outcome != "holds":
                    print(f"{cli}: {result.outcome}: {result.reason}")
        requests = len(endpoint.model.requests)
    print(
        f"{cli}: {dict(outcomes)}; {requests} requests, with the faults {dict(given)}", flush=True
    )
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claim", default="scenarios/lifecycle/steer.yaml")
    parser.add_argument("--cli", action="append")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    chance = random.Random(args.seed)
    found = [measure(cli, args.claim, args.runs, chance) for cli in args.cli or clis.defaults()]
    return int(any(outcomes["fails"] or not outcomes["holds"] for outcomes in found))


if __name__ == "__main__":
    sys.exit(main())
