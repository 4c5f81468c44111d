"""Starting keepers, and having one ready, so that a program need not wait for Python to start."""

import asyncio
import contextlib
import os
import socket
import subprocess
import sys
from collections.abc import Sequence

from clivet_runtime.system.tree import GRACE_SECS

assert sys.platform != "win32"

# By then the program that took the last keeper has started, and is not slowed by the next.
_REFILL_SECS = 1
# Imported, as a script would be compiled at each start.
_MAIN = "import sys; sys.path.append(sys.argv[1]); from keeper import main; main(int(sys.argv[2]))"
# The keeper needs psutil, and so `site`, only where it cannot be a subreaper.
_PYTHON = [sys.executable, "-IS" if sys.platform == "linux" else "-P"]


def is_keeper(argv: Sequence[str]) -> bool:
    return _MAIN in argv


class Keeper:
    """The owner's side of a keeper. It waits for its orders, and exits if its owner goes first."""

    def __init__(self) -> None:
        self.mark = os.urandom(16).hex()
        ours, theirs = socket.socketpair()
        with theirs, contextlib.ExitStack() as unstarted:
            unstarted.enter_context(ours)
            self.process = subprocess.Popen(
                [*_PYTHON, "-c", _MAIN, os.path.dirname(__file__), str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                env={**os.environ, "DISPATCH_TREE": self.mark},
                start_new_session=True,
            )
            unstarted.pop_all()
        self.socket = ours

    def stop(self, grace: float, program_grace: float) -> None:
        with contextlib.suppress(OSError):
            self.socket.send(f"{grace} {program_grace}\n".encode("ascii"))

    def close(self) -> bool:
        """End it, and say whether it has gone. This blocks only if it still holds a tree."""
        self.stop(0, 0)
        with contextlib.suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)
        for end in (self.process.stdin, self.process.stdout, self.process.stderr, self.socket):
            if end:
                end.close()
        try:
            self.process.wait(GRACE_SECS)
        except subprocess.TimeoutExpired:
            return False
        return True


class Reserve:
    """One spare keeper."""

    def __init__(self) -> None:
        self._spare: Keeper | None = None
        self._refill: asyncio.TimerHandle | None = None
        self._fill()

    def take(self) -> Keeper:
        if self._refill:
            self._refill.cancel()
        self._refill = asyncio.get_running_loop().call_later(_REFILL_SECS, self._fill)
        spare, self._spare = self._spare, None
        if spare and spare.process.poll() is None:
            return spare
        if spare:
            spare.close()
        return Keeper()

    def close(self) -> None:
        if self._refill:
            self._refill.cancel()
        if self._spare:
            self._spare.close()

    def _fill(self) -> None:
        with contextlib.suppress(OSError):  # The next start meets the same fault, and reports it.
            self._spare = Keeper()
