"""Reads what a CLI appends to its own log, for the few facts that its protocol leaves out."""

from collections.abc import Iterator
from pathlib import Path

from clivet_runtime.agents.transport import Message, decode


class Follower:
    """Reads each new line of a file once. The file need not exist yet."""

    def __init__(self, path: Path, from_start: bool = False) -> None:
        self._path = path
        self._offset = path.stat().st_size if path.exists() and not from_start else 0

    def records(self, marker: bytes) -> Iterator[Message]:
        """The new, whole lines that hold the marker."""
        if not self._path.exists():
            return
        with self._path.open("rb") as file:
            file.seek(self._offset)
            for line in file:
                if not line.endswith(b"\n"):
                    return
                self._offset += len(line)
                if marker in line:
                    yield decode(line)
