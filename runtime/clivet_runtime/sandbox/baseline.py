"""What the project looked like when the task could last see it. Conflicts are judged by this."""

import hashlib
import os
import stat
from collections import deque
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import NamedTuple

from clivet_runtime.sandbox import upper

DIGEST_BUDGET = 64 << 20
"""Bytes read at one start. Beyond it, a file that was only touched counts as changed."""
LARGEST_DIGESTED = 1 << 20
COST_OF_OPENING = 8 << 10


class Seen(NamedTuple):
    mode: int
    stamp: str
    digest: str | None


Baseline = dict[str, Seen]
"""By path relative to the project."""


def is_spared(path: str, spared: Container[str]) -> bool:
    """Whether a path is never landed. A repository's own files can make git run any command."""
    return path in spared or path.rpartition("/")[2].lower() == ".git"


def stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def digest(path: str, mode: int) -> str | None:
    """Stands for a file's content or a link's target."""
    if stat.S_ISLNK(mode):
        return os.fsencode(os.readlink(path)).hex()
    if not stat.S_ISREG(mode):
        return None
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_as_seen(seen: Seen | None, path: str, now: os.stat_result | None) -> bool:
    if seen is None or now is None:
        return seen is None and now is None
    if seen.mode != now.st_mode:
        return False
    if stat.S_ISDIR(seen.mode):
        return True
    return seen.digest == digest(path, seen.mode) if seen.digest else seen.stamp == stamp(now)


def take(project: str, layer: str, spared: Container[str], earlier: Baseline) -> Baseline:
    """Look at the project again. A path that the task has changed keeps its earlier entry."""
    touched: set[str] = set()
    covered: set[str] = set()
    for path, status in _walk(layer, spared, covered):
        touched.add(path)
        if not stat.S_ISDIR(status.st_mode) or upper.is_opaque(f"{layer}/{path}"):
            covered.add(path)

    def is_covered(path: str) -> bool:
        while path and path not in covered:
            path = path.rpartition("/")[0]
        return bool(path)

    baseline = {path: seen for path, seen in earlier.items() if path in touched or is_covered(path)}
    budget = DIGEST_BUDGET
    for path, status in _walk(project, spared, covered):
        both_made_it = stat.S_ISDIR(status.st_mode) and path not in covered and path not in earlier
        if path in touched and not both_made_it:
            continue
        seen, known = Seen(status.st_mode, stamp(status), None), earlier.get(path)
        if known and known.stamp == seen.stamp:
            seen = known
        elif budget > 0 and status.st_size <= LARGEST_DIGESTED:
            budget -= status.st_size + COST_OF_OPENING
            with suppress(PermissionError, FileNotFoundError):  # The stamp will have to do.
                seen = seen._replace(digest=digest(f"{project}/{path}", seen.mode))
        baseline[path] = seen
    return baseline


def _walk(
    root: str, spared: Container[str], closed: Container[str]
) -> Iterator[tuple[str, os.stat_result]]:
    """Breadth first, so that the budget goes to sources before it goes to dependencies."""
    folders = deque([""])
    while folders:
        prefix = folders.popleft()
        try:
            entries = list(os.scandir(f"{root}/{prefix}"))
        except PermissionError, FileNotFoundError:
            continue
        for entry in entries:
            path = prefix + entry.name
            if is_spared(path, spared):
                continue
            try:
                status = entry.stat(follow_symlinks=False)
            except PermissionError, FileNotFoundError:
                continue
            yield path, status
            if stat.S_ISDIR(status.st_mode) and path not in closed:
                folders.append(path + "/")
