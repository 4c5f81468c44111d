"""The process that a run's workers are forked from. `_workers` gives the orders, on its stdin."""

import contextlib
import gc
import json
import os
import signal
import socket
import sys
from importlib import import_module
from io import BufferedReader
from typing import cast

from clivet.commands._pytest import stop_signals

assert sys.platform == "linux"

_PRELOADED = (
    "xdist.plugin",
    "xdist.remote",
    "clivet.plugin",
    "clivet.wiring.collection",
    "clivet.scenario.performance",
    "clivet.scenario.dispatch_route",
    "clivet.model.endpoint",
)


def main() -> None:
    for number in stop_signals():
        signal.signal(number, lambda *_: None)  # They are for the workers.
    gc.disable()
    from clivet.lab.daemon import nursery

    shared = nursery()
    for module in _PRELOADED:
        import_module(module)
    gc.freeze()  # A collection in a worker would copy every page that it shares with us.
    gc.enable()
    with socket.socket(fileno=os.dup(0)) as orders:
        while descriptors := socket.recv_fds(orders, 8, 3)[1]:
            if os.fork() == 0:
                orders.close()
                return _work(*descriptors)
            for descriptor in descriptors:
                os.close(descriptor)
    shared.close()
    # Not before, so that the id of a worker that has exited cannot go to another process.
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    os._exit(0)


def _work(stdin: int, stdout: int, lifeline: int) -> None:
    for number in stop_signals():
        signal.signal(number, signal.default_int_handler)
    for stream, descriptor in enumerate((stdin, stdout)):
        os.dup2(descriptor, stream)
        os.close(descriptor)
    os.set_inheritable(lifeline, False)
    with open(lifeline, "rb", closefd=False) as link:
        order = json.load(link)
    with contextlib.suppress(BrokenPipeError):
        os.write(lifeline, str(os.getpid()).encode())
    # Only what has changed, as a variable can be inherited under a name that cannot be set.
    for name in os.environ.keys() - order["env"].keys():
        del os.environ[name]
    os.environ.update(order["env"].items() - os.environ.items())
    if cast(BufferedReader, sys.stdin.buffer).peek():  # Or Ctrl-C has cut the start short.
        exec(order["code"], {"__name__": "__main__"})


if __name__ == "__main__":
    main()
