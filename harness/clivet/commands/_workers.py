"""Has pytest-xdist's local workers forked from a template, which does their imports once.

Only the start differs: a worker gets the pipes, environment and code that execnet would have given
a new Python. It is for Linux, as forking is unsafe on macOS.
"""

import atexit
import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

from execnet import gateway_io
from execnet.gateway_base import Popen2IO

assert sys.platform == "linux"


class _Worker(Popen2IO):
    """Its lifeline takes its order, gives its process id, and closes when it exits."""

    def __init__(self, template: socket.socket, execmodel: Any) -> None:
        (stdin, feed), (output, stdout) = os.pipe(), os.pipe()
        super().__init__(open(feed, "wb"), open(output, "rb"), execmodel)  # noqa: SIM115
        self._lifeline, theirs = socket.socketpair()
        with theirs, open(stdin, "rb"), open(stdout, "wb"):
            socket.send_fds(template, [b"fork"], [stdin, stdout, theirs.fileno()])
        order = {"env": dict(os.environ), "code": gateway_io.popen_bootstrapline}
        self._lifeline.sendall(json.dumps(order).encode())
        self._lifeline.shutdown(socket.SHUT_WR)
        self._pid = int(self._lifeline.recv(32))

    def wait(self) -> None:
        with self._lifeline:
            self._lifeline.recv(1)

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(self._pid, signal.SIGKILL)


@contextlib.contextmanager
def forked() -> Iterator[None]:
    """Enter this before importing pytest, so that the template imports side by side with us."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        template = subprocess.Popen(
            [sys.executable, "-uPm", "clivet.commands._template"], stdin=theirs.fileno()
        )
    atexit.register(template.wait)  # It goes last, once its workers and their nursery have.
    usual = gateway_io.create_io

    def create_io(spec: Any, execmodel: Any) -> Any:
        if not spec.popen or spec.python:
            return usual(spec, execmodel)
        worker = _Worker(ours, execmodel)
        ends.callback(worker.close_write)  # execnet forgets one whose start was interrupted.
        return worker

    with ours, contextlib.ExitStack() as ends:
        ends.callback(setattr, gateway_io, "create_io", usual)
        gateway_io.create_io = create_io
        yield
