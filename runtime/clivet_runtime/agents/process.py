"""A running CLI: its protocol channel, the end of its stderr, and all that it started."""

import asyncio

from clivet_runtime.clis.transport import Channel, Trace
from clivet_runtime.system.tree import GRACE_SECS
lazy from clivet_runtime.system.processes import Tree

_STDERR_BYTES = 2000


class CliProcess:
    def __init__(self, tree: Tree, trace: Trace | None = None) -> None:
        self.pid = tree.pid
        self.channel = Channel(tree.stdout, tree.stdin, trace)
        self._tree = tree
        self._stderr = b""
        self.ended = asyncio.create_task(self._drain())
        """Done once nothing is left that could write to its stderr."""

    @property
    def stderr(self) -> str:
        return self._stderr.decode("utf-8", "replace").strip()

    async def stop(self, grace: float = GRACE_SECS, program_grace: float | None = None) -> int:
        """End it with all that it started, and return its exit code. See `Tree.stop`."""
        try:
            code = await self._tree.stop(grace, program_grace)
            await asyncio.wait([self.ended], timeout=1)
        finally:
            self.ended.cancel()
        return code

    async def _drain(self) -> None:
        while chunk := await self._tree.stderr.read(1 << 16):
            self._stderr = (self._stderr + chunk)[-_STDERR_BYTES:]
