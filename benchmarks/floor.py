"""The floor: the bare CLI running one turn with one shell call over its own protocol."""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from clivet.builds import Build
from clivet.deadline import Deadline
from clivet.lab import Lab
from clivet.probe.session import Starter

PROMPT = "Please run `echo ran > ran.txt`."


def bare_turn(build: Build) -> float:
    """From the CLI's launch to the end of its turn, in a fresh home."""
    with Lab([build]) as lab:
        starter = Starter(build, lab, Deadline(60))
        try:
            cli = starter()
            cli.turn(PROMPT)
            seconds = time.perf_counter() - cli.launched
        finally:
            starter.close()
        lab.path("ran.txt").unlink()
    return seconds


def turn_time(lab: Lab, job: Callable[[], object]) -> float:
    """Time a job, and refuse the figure unless the job really ran the prompt's command."""
    started = time.perf_counter()
    job()
    seconds = time.perf_counter() - started
    lab.path("ran.txt").unlink()
    return seconds


def call(lab: Lab, *argv: str | Path) -> None:
    """Run a command to its end. `Lab.run` has a time limit, and so would poll for the exit."""
    done = subprocess.run(
        argv, cwd=lab.workspace, env=lab.env, stdin=subprocess.DEVNULL, capture_output=True
    )
    if done.returncode:
        raise SystemExit(
            f"{argv[0]} exited {done.returncode}: {(done.stdout + done.stderr).decode()[-2000:]}"
        )
