"""What a process tree offers, on every system."""

import asyncio
from abc import ABC, abstractmethod

from clivet_runtime.errors import DispatchError

GRACE_SECS = 2.0
KILL_SECS = 8.0


class Tree(ABC):
    pid: int
    """The program's own process id."""
    stdin: asyncio.StreamWriter
    stdout: asyncio.StreamReader
    stderr: asyncio.StreamReader
    _ended: asyncio.Task[int]

    @property
    def returncode(self) -> int | None:
        """The program's exit code (negative for a signal) once the whole tree is gone."""
        return self._ended.result() if self._ended.done() else None

    async def wait(self) -> int:
        """Wait until the whole tree is gone. Its remaining output can still be read."""
        return await asyncio.shield(self._ended)

    async def stop(self, grace: float = GRACE_SECS, program_grace: float | None = None) -> int:
        """Ask every process to end, kill what is left after `grace` seconds, and wait.

        A program that is given less goes first, so that it can end its helpers in its own way.
        On Windows the rest then go with it.
        """
        if not self._ended.done():
            self._terminate(grace, grace if program_grace is None else min(grace, program_grace))
        try:
            return await asyncio.wait_for(self.wait(), grace + KILL_SECS)
        except TimeoutError:
            raise DispatchError(
                f"process {self.pid} or one that it started cannot be killed; "
                "it may be stuck in I/O or running as another user"
            ) from None

    @abstractmethod
    def _terminate(self, grace: float, program_grace: float) -> None: ...
