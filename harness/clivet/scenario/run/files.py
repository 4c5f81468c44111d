"""Decides `file` checks."""

import hashlib
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from clivet.claims.trial import Finding
from clivet.scenario.language.checks import FileCheck
from clivet.scenario.run import wording
from clivet.scenario.run.matching import Unreadable, weigh_json
from clivet.scenario.run.texts import Texts

type Snapshot = dict[Path, tuple[object, ...]]


class Files:
    """The files below a lab's root."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._before: Snapshot = {}

    def remember(self, *folders: Path) -> None:
        """Note how they stand, for `changed`."""
        for folder in folders:
            self._before |= _snapshot(folder)

    def decide(self, check: FileCheck, path: Path) -> Finding:
        wanted = wording.wanted(check)
        try:
            fault = self._fault(check, path)
        except OSError as error:
            raise Unreadable(f"{check.path} cannot be inspected: {error.strerror}") from None
        return Finding(fault is None, wanted, fault or "")

    def _fault(self, check: FileCheck, path: Path) -> str | None:
        if check.changed is not None:
            names = self._changes(check, path)
            if bool(names) != check.changed:
                return f"changed: {', '.join(names) or 'nothing'}"
        exists = _exists(path)
        if check.exists is False:
            return "it exists" if exists else None
        if not (check.exists or check.changed is None or check.looks_inside):
            return None
        if not exists:
            if check.lacks and not (
                check.exists or check.contains or check.matches or check.fields
            ):
                raise Unreadable(_absent(check))
            return "the file does not exist"
        if not check.looks_inside:
            return None
        if not (path.is_file() and path.resolve().is_relative_to(self._root)):
            raise Unreadable(f"{check.path} is not a regular file inside the lab")
        text = path.read_bytes().decode(errors="replace")
        fault = weigh_json(check.fields, text) if check.fields else None
        if fault or not Texts.of_files(text).fits(check):
            return "; ".join(filter(None, (fault, f"it holds {wording.quoted(text)}")))
        return None

    def _changes(self, check: FileCheck, path: Path) -> list[str]:
        """What differs at the path, below it, or where one of the links there leads."""
        tops, differing, seen = [path.parent.resolve() / path.name], set[Path](), False
        for top in tops:
            before = {file: mark for file, mark in self._before.items() if file.is_relative_to(top)}
            now = _snapshot(top)
            seen = seen or bool(before or now)
            differing |= {file for file, _ in before.items() ^ now.items()}
            for target in (file.resolve() for file in now if file.is_symlink()):
                if self._watched(target) and not any(map(target.is_relative_to, tops)):
                    tops.append(target)
        if not self._watched(tops[0]):
            raise Unreadable(f"{check.path} leads out of the workspace and the home")
        if not (seen or check.changed or check.exists is not None):
            raise Unreadable(_absent(check))
        return sorted(Path(os.path.relpath(file, tops[0].parent)).as_posix() for file in differing)

    def _watched(self, path: Path) -> bool:
        return any(each in self._before for each in (path, *path.parents))


def _absent(check: FileCheck) -> str:
    return f"there is no {check.path} to inspect; to claim that, use exists: false"


def _exists(path: Path) -> bool:
    """`Path.exists` also says no when it may not look."""
    with suppress(FileNotFoundError, NotADirectoryError):
        return bool(path.lstat())
    return False


def _snapshot(top: Path) -> Snapshot:
    return dict(_marks(top)) if _exists(top) else {}


def _marks(top: Path) -> Iterator[tuple[Path, tuple[object, ...]]]:
    paths = [top]
    for path in paths:
        with suppress(FileNotFoundError):  # A process may still be at work there.
            status, content = path.lstat(), b""
            if stat.S_ISLNK(status.st_mode):
                content = bytes(path.readlink())
            elif not os.access(path, os.R_OK):
                content = b"%d" % status.st_ctime_ns
            elif stat.S_ISDIR(status.st_mode):
                paths += path.iterdir()
            elif stat.S_ISREG(status.st_mode):
                with path.open("rb") as file:
                    content = hashlib.file_digest(file, "sha256").digest()
            yield path, (status.st_mode, status.st_uid, status.st_gid, content, *_attributes(path))


def _attributes(path: Path) -> list[tuple[str, bytes]]:
    """Access control lists are kept in these."""
    if sys.platform == "linux":
        with suppress(OSError):
            names = sorted(os.listxattr(path, follow_symlinks=False))
            return [(name, os.getxattr(path, name, follow_symlinks=False)) for name in names]
    return []
