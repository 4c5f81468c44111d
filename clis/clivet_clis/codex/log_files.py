"""Where Codex keeps threads: `sessions/Y/M/D/rollout-<time>-<id>[_<segment>].jsonl[.zst]`."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.json import Decoder

from clivet_runtime.clis.events import Header
from clivet_runtime.clis.logs import COMPRESSED, Entry, Segment
from clivet_runtime.sessions import files
from clivet_runtime.sessions.records import MAX_RECORD_BYTES, UNREADABLE, decode_whole, field_path
from clivet_runtime.system.holders import writers

_ARCHIVE = "archived_sessions"
_ROOTS = ("sessions", _ARCHIVE)
_SUFFIXES = (".jsonl", f".jsonl{COMPRESSED}")
_ID = slice(28, 64)
_SEGMENT_ID = slice(65, 101)
_SPAWN_SECONDS = 3600


class _Base(Struct):
    thread_id: str
    end_byte_offset: int


class _Meta(Struct, frozen=True):
    history_base: _Base | None = None
    forked_from_id: str | None = None
    source: Any = None


class _FirstRecord(Struct):
    payload: _Meta


class _Stamped(Struct):
    timestamp: datetime


class _Naming(Struct, gc=False):
    id: str
    thread_name: str
    updated_at: datetime


def identify(log: Path) -> tuple[Path, str] | None:
    if not _is_rollout(log.name):
        return None
    root = next((folder for folder in log.parents if folder.name in _ROOTS), log)
    return root.parent, log.name[_ID]


def locate(home: Path, session_id: str) -> Path | None:
    logs = _logs_of(home, session_id)
    return logs[max(logs)] if logs else None


def scan(home: Path) -> list[Entry]:
    entries: dict[str, Entry] = {}
    pending = [str(home / root) for root in _ROOTS]
    for folder in pending:
        logs, folders = files.listing(folder, _SUFFIXES)
        pending += [inner for inner in folders if os.path.basename(inner).isdigit()]
        inside = folder + os.sep
        for name, changed in logs.items():
            thread = name[_ID]
            if name.startswith("rollout-") and (
                thread not in entries or _rank(name) > _rank(entries[thread][2])
            ):
                entries[thread] = (changed, thread, inside + name)
    index = _index(home)
    for thread in index.keys() - entries.keys():
        entries[thread] = (index[thread].updated_at.timestamp(), thread, "")
    return list(entries.values())


def names(home: Path, entries: list[Entry]) -> dict[str, str]:
    index = _index(home)
    return {thread: index[thread].thread_name for _, thread, _ in entries if thread in index}


def segments(home: Path, log: Path) -> list[Segment]:
    """A revert opens a segment that points into an earlier one. Another thread's is left out."""
    chain = [Segment(log)]
    if not _is_rollout(log.name) or log.name[_ID.stop] != "_":
        return chain
    thread = log.name[_ID]
    logs = _logs_of(home, thread)
    while (meta := _meta(chain[0].path)) and (base := meta.history_base):
        earlier = logs.pop("" if base.thread_id == thread else base.thread_id, None)
        if earlier is None:
            # Ids sort by time: what is older than the thread is the origin of a fork.
            if base.thread_id >= thread or not meta.forked_from_id:
                chain.insert(0, Segment(log.with_name("missing segment")))
            break
        chain.insert(0, Segment(earlier, 0, base.end_byte_offset))
    return chain


def header(log: Path) -> Header:
    return Header()


def markers(log: Path) -> list[str]:
    signs = {
        "reverted": log.name[_ID.stop :].startswith("_"),
        "archived": _ARCHIVE in log.parts,
        "compressed": log.suffix == COMPRESSED,
    }
    return [marker for marker, present in signs.items() if present]


def children(home: Path, log: Path) -> list[tuple[str, Path]]:
    """Only threads begun in its lifetime can be children. The reviewer's are not sub-agents."""
    thread, limit = log.name[_ID], _id_after(log)
    later = sorted((id, Path(path)) for _, id, path in scan(home) if path and thread < id < limit)
    spawner = ("subagent", "thread_spawn", "parent_thread_id")
    return [
        (id, path)
        for id, path in later
        if field_path((_meta(path) or _Meta()).source, *spawner) == thread
    ]


def holders(home: Path, session_id: str, log: Path) -> list[int]:
    # Trying the lock could make a real writer fail, and a killed Codex leaves the file behind.
    lock = home / "thread-writer-locks" / f"{session_id}.lock"
    if lock.parent.is_dir():
        return writers(lock) if lock.exists() else []
    return writers(log)


def nudge_arguments(session_id: str, text: str, held: bool) -> list[str] | None:
    if held:
        return ["queue", "--thread", session_id, "--message", text]
    return ["exec", "resume", "--skip-git-repo-check", session_id, text]


def _id_after(log: Path) -> str:
    """The start of the version 7 UUID that a thread begun well after the last record would get."""
    last = decode_whole(next(files.last_lines_with(log, b'{"timestamp":'), b""), _Stamped)
    if last is None:
        return "~"
    digits = f"{int((last.timestamp.timestamp() + _SPAWN_SECONDS) * 1000):012x}"
    return f"{digits[:8]}-{digits[8:]}"


def _is_rollout(name: str) -> bool:
    return name.startswith("rollout-") and name.endswith(_SUFFIXES) and len(name) > _ID.stop


def _rank(path: str) -> tuple[str, bool]:
    """Later segments rank higher, and a plain file above its compressed copy."""
    name = os.path.basename(path)
    return name[_SEGMENT_ID] if name[_ID.stop :].startswith("_") else "", name.endswith(".jsonl")


def _logs_of(home: Path, thread: str) -> dict[str, Path]:
    """The thread's files by segment id, which is empty for the first."""
    found = [path for root in _ROOTS for path in _find(str(home / root), thread)]
    return {_rank(path)[0]: Path(path) for path in sorted(found, key=_rank)}


def _find(folder: str, thread: str) -> Iterator[str]:
    with suppress(OSError):
        for name in os.listdir(folder):
            if name.isdigit():
                yield from _find(os.path.join(folder, name), thread)
            elif name[_ID] == thread and _is_rollout(name):
                yield os.path.join(folder, name)


def _meta(log: Path) -> _Meta | None:
    first: _FirstRecord | None = decode_whole(next(files.head_of(log, 1), b""), _FirstRecord)
    return first.payload if first else None


def _index(home: Path) -> dict[str, _Naming]:
    """Each rename appends a line, so the last one wins."""
    data = files.last_bytes(str(home / "session_index.jsonl"), MAX_RECORD_BYTES)
    try:
        namings = Decoder(_Naming).decode_lines(data)
    except UNREADABLE:
        namings = [decode_whole(line, _Naming) for line in data.splitlines()]
    return {naming.id: naming for naming in namings if naming}
