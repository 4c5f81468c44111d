"""Gets what the store holds onto the disk before a caller is told that it is there.

A commit itself does not wait for the disk, so a turn's many events cost nothing. One flush of the
write-ahead log, off the event loop, then covers all commits so far while the agent gets on.
"""

import asyncio
import os
import sys
from pathlib import Path
lazy import fcntl

UNFLUSHED = frozenset(
    ["daemon_status", "daemon_stop", "follow", "log", "models", "status", "tasks"]
)
"""The requests that acknowledge nothing."""


class Durability:
    def __init__(self, store: Path) -> None:
        # SQLite holds no lock on this file, so closing it here releases none.
        self._log = store.with_name(f"{store.name}-wal")
        self._commits = self._flushed = 0
        self._turn = asyncio.Lock()

    def committed(self) -> None:
        self._commits += 1

    async def reached(self) -> None:
        wanted = self._commits
        async with self._turn:
            if self._flushed < wanted:
                covered = self._commits
                await asyncio.to_thread(flush, self._log)
                self._flushed = covered


def flush(path: Path) -> None:
    """A file's content, or a folder's names."""
    if sys.platform == "win32" and path.is_dir():
        return  # NTFS journals names by itself, and a folder cannot be opened.
    descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
    try:
        if sys.platform == "darwin":  # Its fsync stops at the drive's cache.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        else:
            os.fsync(descriptor)
    finally:
        os.close(descriptor)
