"""What the project looked like when the task could last see it. Merges start from this."""

import hashlib
import os
import stat
from collections import deque
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from clivet_runtime.sandbox import upper
from clivet_runtime.sandbox.git import GitError, Repository

COPY_BUDGET = 64 << 20
"""Bytes copied at one start. Beyond it, a file that git does not hold cannot be merged."""
LARGEST_COPIED = 4 << 20
COST_OF_OPENING = 2 << 10


class Seen(NamedTuple):
    mode: int
    stamp: str
    digest: str | None = None
    source: str | int | None = None
    """Where the content is: a blob of the repository, or an offset into the copies."""

    @property
    def size(self) -> int:
        return int(self.stamp.partition(" ")[0])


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


def is_within(path: str, among: Container[str]) -> bool:
    while path and path not in among:
        path = path.rpartition("/")[0]
    return bool(path)


@dataclass(frozen=True)
class Baseline:
    project: Path
    files: dict[str, Seen]
    """By path relative to the project."""
    contents: Path
    """Holds, one after another, the files that git does not."""
    repository: Repository | None

    def content(self, path: str) -> bytes | None:
        """What the file held, if that is still known."""
        if (seen := self.files.get(path)) is None:
            return None
        if isinstance(seen.source, str) and self.repository:
            return self.repository.checked_out(seen.source, self.project / path, seen.size)
        if isinstance(seen.source, int):
            with suppress(FileNotFoundError), self.contents.open("rb") as file:
                file.seek(seen.source)
                if hashlib.sha256(content := file.read(seen.size)).hexdigest() == seen.digest:
                    return content
        return None

    def has_content_of(self, path: str, file: str, status: os.stat_result) -> bool:
        """Whether `file` holds what `path` did, whatever its permissions."""
        seen = self.files.get(path)
        if seen is None or stat.S_IFMT(seen.mode) != stat.S_IFMT(status.st_mode):
            return False
        if stat.S_ISDIR(seen.mode) or seen.stamp == stamp(status):
            return True
        if seen.size != status.st_size:
            return False
        if seen.digest:
            return seen.digest == digest(file, seen.mode)
        return (content := self.content(path)) is not None and content == Path(file).read_bytes()

    def is_as_seen(self, path: str, now: os.stat_result | None) -> bool:
        if (seen := self.files.get(path)) is None or now is None:
            return seen is None and now is None
        return seen.mode == now.st_mode and self.has_content_of(path, f"{self.project}/{path}", now)

    def retake(self, layer: str, spared: Container[str]) -> dict[str, Seen]:
        """Look at the project again. A path that the task has changed keeps its earlier entry."""
        touched: set[str] = set()
        covered: set[str] = set()
        for path, status in _walk(layer, spared, covered):
            touched.add(path)
            if not stat.S_ISDIR(status.st_mode) or upper.is_opaque(f"{layer}/{path}"):
                covered.add(path)

        earlier, unread = self.files, []
        files = {p: seen for p, seen in earlier.items() if p in touched or is_within(p, covered)}
        for path, status in _walk(str(self.project), spared, covered):
            is_folder = stat.S_ISDIR(status.st_mode)
            both_made_it = is_folder and path not in covered and path not in earlier
            if path in touched and not both_made_it:
                continue
            seen, known = Seen(status.st_mode, stamp(status)), earlier.get(path)
            files[path] = known if known and known.stamp == seen.stamp else seen
            if files[path] is seen and not is_folder:
                unread.append(path)
        if unread:
            self._note_contents(files, unread)
        return files

    def _note_contents(self, files: dict[str, Seen], unread: list[str]) -> None:
        blobs: dict[str, str] = {}
        ignored: set[str] = set()
        if self.repository:
            with suppress(GitError):  # The budget then has to serve for every file.
                blobs = self.repository.clean_blobs(self.project)
                ignored = self.repository.ignored(self.project)
        budget = COPY_BUDGET
        with self.contents.open("ab") as contents:
            for path in unread:
                mode, moment, *_ = seen = files[path]
                if stat.S_ISREG(mode) and path in blobs:
                    files[path] = Seen(mode, moment, None, blobs[path])
                    continue
                try:
                    if stat.S_ISLNK(mode):
                        files[path] = Seen(mode, moment, digest(f"{self.project}/{path}", mode))
                    elif budget > 0 and _is_copied(seen) and not is_within(path, ignored):
                        budget -= seen.size + COST_OF_OPENING
                        content = Path(self.project, path).read_bytes()
                        proof = hashlib.sha256(content).hexdigest()
                        files[path] = Seen(mode, moment, proof, contents.tell())
                        contents.write(content)
                except PermissionError, FileNotFoundError:
                    continue  # The stamp will have to do.


def _is_copied(seen: Seen) -> bool:
    return stat.S_ISREG(seen.mode) and seen.size <= LARGEST_COPIED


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
