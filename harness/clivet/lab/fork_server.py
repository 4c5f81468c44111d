"""Forks daemons from a process that has already imported one, which saves each cell a start-up.

It runs on Linux, as a script. Each order is a JSON object with two descriptors: a lifeline, and
the daemon's output. Between the server and each daemon stands a guardian, which adopts whatever
the daemon orphans, and kills it all when the lifeline closes, however the harness ends.
"""

import contextlib
import gc
import json
import os
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

assert sys.platform == "linux"

from clivet_runtime import daemon  # noqa: E402
from clivet_runtime.system.posix import keeper  # noqa: E402

IDLE_SECS = 3600


def serve(orders: socket.socket) -> None:
    daemon.preload()
    gc.freeze()  # A collection in a daemon would copy every page that it shares with us.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        order, descriptors, _, _ = socket.recv_fds(orders, 1 << 20, 2)
        if not order:
            return
        if os.fork() == 0:
            orders.close()
            _finish(lambda: _guard(json.loads(order), *descriptors))  # noqa: B023
        for descriptor in descriptors:
            os.close(descriptor)


def _guard(order: dict[str, Any], lifeline: int, output: int) -> None:
    os.setsid()
    keeper.adopt_orphans()
    os.write(lifeline, f"{os.getpid()}\n".encode())
    if os.fork() == 0:
        os.close(lifeline)
        _finish(lambda: _run_daemon(order["env"], order["argv"], output))
    os.close(output)
    with contextlib.suppress(ConnectionError):
        os.read(lifeline, 1)
    _kill_descendants()


def _kill_descendants() -> None:
    """Whatever they orphan becomes our child, so with no child left they are all gone."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    with contextlib.suppress(ChildProcessError):
        while True:
            for pid in keeper.members(b""):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            os.wait()
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _run_daemon(env: dict[str, str], argv: list[str] | None, output: int) -> None:
    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    if argv:
        os.execve(argv[0], argv, env)
    os.environ.update(env)
    daemon.main(env["DISPATCH_HOME"], IDLE_SECS)


def _finish(job: Callable[[], None]) -> NoReturn:
    try:
        job()
    except BaseException:
        traceback.print_exc()
    os._exit(0)


if __name__ == "__main__":
    serve(socket.socket(fileno=0))
