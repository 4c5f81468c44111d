"""A lab's own daemon."""

import atexit
import contextlib
import functools
import json
import os
import select
import socket
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO

from clivet.environment import base_environment
from clivet.errors import ClivetError
from clivet_runtime.client import Client

_POLL_MS = 20


class LabDaemon:
    def __init__(self, env: dict[str, str]) -> None:
        self.guardians: list[int] = []
        """The processes below which each daemon, and all that it started, can be found."""
        self._env = env
        self._lifelines: list[socket.socket] = []

    def start(self, confine: Callable[[Sequence[str]], list[str]] | None) -> None:
        """Return once the daemon takes requests."""
        if sys.platform != "linux":
            Client(env=self._env).tasks()
            return
        home = self._env["DISPATCH_HOME"]
        argv = [sys.executable, "-Pm", "clivet_runtime.commands", "daemon", "run", "--home", home]
        order = json.dumps({"env": self._env, "argv": confine(argv) if confine else None}).encode()
        ours, theirs = socket.socketpair()
        self._lifelines.append(ours)
        output, daemons_end = os.pipe()
        with theirs, open(daemons_end, "wb"):
            socket.send_fds(fork_server(), [order], [theirs.fileno(), daemons_end])
        with open(output, encoding="utf-8", errors="replace") as pipe:
            said = "" if confine and self._answers(pipe) else pipe.read()
        guardian = ours.recv(32)
        if said or not guardian:
            raise ClivetError(f"the daemon did not start: {said[-2000:] or 'its fork server died'}")
        self.guardians.append(int(guardian))

    def _answers(self, output: IO[str]) -> bool:
        """A ready daemon lets go of its output, but bubblewrap holds that while it runs."""
        if sys.platform != "linux":
            return False
        ended = select.poll()
        ended.register(output, select.POLLHUP)
        while not ended.poll(_POLL_MS):
            if Client(env=self._env, start=False).daemon_status():
                return True
        return False

    def close(self) -> None:
        """Kill each daemon with all that it started, and wait until they are gone."""
        for lifeline in self._lifelines:
            with lifeline, contextlib.suppress(ConnectionError):
                lifeline.shutdown(socket.SHUT_WR)
                lifeline.recv(1)
        self._lifelines.clear()


@functools.cache
def fork_server() -> socket.socket:
    """Start the fork server. Calling this early lets its imports overlap with our own."""
    assert sys.platform == "linux"
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("fork_server.py")],
            cwd="/",
            env=base_environment(Path("/nonexistent")),
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )
    atexit.register(process.wait)
    atexit.register(ours.close)
    return ours
