"""Digests of files, remembered for as long as the file system shows the files untouched."""

import hashlib
import json
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from clivet_reports.errors import ReportError
from clivet_reports.files import replace_file

# File times tick coarsely, so a file this new could change again and keep its stamp.
_SETTLE_NS = 2_000_000_000

_in_memory: dict[str, list[str]] = {}


def of_file(path: Path, memory: Path) -> str:
    """Its SHA-256. `memory` is the folder that remembers it for other processes."""
    return _each([path], memory)[0]


def of_files(files: Mapping[str, Path], memory: Path) -> str:
    """One digest of their names, their contents and which of them can be run."""
    names = sorted(files)
    contents = _each([files[name] for name in names], memory)
    runnable = [bool(files[name].stat().st_mode & 0o100) for name in names]
    return _of_data([names, contents, runnable])


def _each(paths: list[Path], memory: Path) -> list[str]:
    began, stamps = time.time_ns(), [_stamp(path) for path in paths]
    stamp = _of_data([[*map(os.fspath, paths)], stamps])
    note = memory / _of_data([*map(os.fspath, paths)])[:32]
    if stamp in _in_memory:
        return _in_memory[stamp]
    with suppress(OSError, ValueError):
        noted, *digests = note.read_text(encoding="ascii").split()
        if noted == stamp and len(digests) == len(paths):
            return _in_memory.setdefault(stamp, digests)
    digests = [_read(path) for path in paths]
    if all(abs(began - changed) > _SETTLE_NS for each in stamps for changed in each[2:]):
        _in_memory[stamp] = digests
        with suppress(ReportError):  # A cache may be read-only.
            replace_file(note, "\n".join([stamp, *digests]).encode("ascii"))
    return digests


def _stamp(path: Path) -> tuple[int, int, int, int]:
    status = path.stat()
    return status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns


def _read(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _of_data(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode("ascii")).hexdigest()
