import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from clivet.environment import base_environment
from clivet_runtime.system.wine import under_wine

PATIENCE = 60
ESCAPE = [sys.executable, "-IS", str(Path(__file__).with_name("escape.py"))]
ENV = base_environment(Path(os.devnull))

# What can be found without a subreaper or a job.
TRACEABLE = ["plain", "session+stubborn", "blank"]
WAYS = TRACEABLE if sys.platform == "darwin" else [*TRACEABLE, "session+blank+stubborn"]

ON_WINE = under_wine()

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs Linux or macOS")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def python(code, *arguments):
    return [sys.executable, "-c", code, *map(str, arguments)]


@contextlib.contextmanager
def popen(argv, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(argv, **{"env": ENV, **pipes, **options}) as process:
        try:
            yield process
        except BaseException:
            process.kill()
            raise


def processes_in(line):
    return [psutil.Process(int(pid)) for pid in line.split()]


def living(processes):
    def alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(alive, processes))


def survivors(processes):
    """Those that are still there after a long wait. Only a parent is told of a process's end."""
    deadline = time.monotonic() + PATIENCE
    while (left := living(processes)) and time.monotonic() < deadline:
        time.sleep(0.01)
    return left
