"""Where Pi keeps its logs: `sessions/FOLDER/TIME_ID.jsonl`."""

import os
from collections.abc import Iterator
from pathlib import Path

from clivet_runtime.clis.events import Header
from clivet_runtime.clis.logs import Entry, Segment
from clivet_runtime.sessions import files
from clivet_runtime.sessions.records import decode_whole, field_path

_SUFFIX = ".jsonl"
_NAME_BYTES = 64 * 1024


def id_of(name: str) -> str:
    return name.removesuffix(_SUFFIX).partition("_")[2]


def identify(log: Path) -> tuple[Path, str] | None:
    named = log.suffix == _SUFFIX and log.parent.name.startswith("--") and id_of(log.name)
    return (log.parents[2], named) if named and log.parent.parent.name == "sessions" else None


def locate(home: Path, session_id: str) -> Path | None:
    found = home.glob(f"sessions/*/*_{session_id}{_SUFFIX}")
    return max((log for log in found if id_of(log.name) == session_id), default=None)


def scan(home: Path) -> Iterator[Entry]:
    for folder in files.folders(home / "sessions"):
        for name, changed in files.listing(folder, _SUFFIX)[0].items():
            if id := id_of(name):
                yield changed, id, os.path.join(folder, name)


def names(home: Path, entries: list[Entry]) -> dict[str, str]:
    """A name is a record in the log. It is looked for at both ends."""
    found = {}
    for _, id, log in entries:
        ends = b"".join(files.head_of(Path(log), _NAME_BYTES)), files.last_bytes(log, _NAME_BYTES)
        for line in b"\n".join(ends).splitlines():
            if line.startswith(b'{"type":"session_info"') and (record := decode_whole(line)):
                found[id] = field_path(record, "name")
    return {id: name for id, name in found.items() if name}


def segments(home: Path, log: Path) -> list[Segment]:
    return [Segment(log)]


def header(log: Path) -> Header:
    return Header()


def markers(log: Path) -> list[str]:
    return []


def children(home: Path, log: Path) -> list[tuple[str, Path]]:
    return []


def holders(home: Path, session_id: str, log: Path) -> list[int]:
    """Pi opens the log only for as long as it takes to add a line."""
    return []


def nudge_arguments(session_id: str, text: str, held: bool) -> None:
    """There is no safe way, since a process that holds the session cannot be seen."""
