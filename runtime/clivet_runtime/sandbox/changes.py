"""Compares the task's layer with the project as it was and as it is."""

import os
import stat
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Literal

from clivet_runtime.errors import DispatchError
from clivet_runtime.sandbox import upper
from clivet_runtime.sandbox.baseline import Baseline, digest, is_as_seen, is_spared

DEEPEST = 200
KINDS = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}

Action = Literal["added", "edited", "replaced", "mode", "deleted"]


@dataclass(frozen=True)
class Change:
    path: str
    """Relative to the project."""
    action: Action
    kind: str
    """`file`, `folder` or `link`: what the path becomes, or what it was if it is deleted."""
    mode: int
    conflict: bool
    """The path has also changed outside the sandbox."""


@dataclass
class Changes:
    """In the order in which they can be applied."""

    project: str
    layer: str
    """The folder that holds the task's version of each path."""
    changes: list[Change] = field(default_factory=list)
    spared: list[str] = field(default_factory=list)
    """What the task wrote that is never landed."""

    @property
    def conflicts(self) -> list[str]:
        return [change.path for change in self.changes if change.conflict]


def compare(project: str, layer: str, spared: Container[str], baseline: Baseline) -> Changes:
    found = Changes(project, layer)
    _Comparison(found, spared, baseline).folder("", exists=True, opaque=False, lost=False)
    return found


def _listing(folder: str) -> dict[str, os.stat_result]:
    return {entry.name: entry.stat(follow_symlinks=False) for entry in os.scandir(folder)}


def _is_folder(mode: int | None) -> bool:
    return mode is not None and stat.S_ISDIR(mode)


@dataclass
class _Comparison:
    found: Changes
    spared: Container[str]
    baseline: Baseline

    def folder(self, prefix: str, *, exists: bool, opaque: bool, lost: bool) -> None:
        """Compare a folder of the layer. `lost` means that it was removed outside."""
        if prefix.count("/") > DEEPEST:
            raise DispatchError(f"the task made folders more than {DEEPEST} deep in {prefix:.80}")
        written = _listing(f"{self.found.layer}/{prefix}")
        real = _listing(f"{self.found.project}/{prefix}") if exists else {}
        for name in sorted({*written, *real} if opaque else written):
            path, mine, now = prefix + name, written.get(name), real.get(name)
            if is_spared(path, self.spared):
                self.found.spared += [path] * (mine is not None)
            elif mine is None or upper.is_whiteout(mine):
                if now is not None and path in self.baseline:
                    self.delete(path, now)
                elif now is not None and mine is not None:
                    self.add(path, "deleted", now, conflict=True)
            elif stat.S_ISDIR(mine.st_mode):
                self.subfolder(path, mine, now, opaque=opaque, lost=lost)
            elif stat.S_IFMT(mine.st_mode) in KINDS:
                self.leaf(path, mine, now, lost=lost)
            else:
                self.found.spared.append(path)

    def subfolder(
        self, path: str, mine: os.stat_result, now: os.stat_result | None, opaque: bool, lost: bool
    ) -> None:
        seen = self.baseline.get(path)
        exists = _is_folder(now and now.st_mode)
        position, held_back = len(self.found.changes), len(self.found.spared)
        if now is not None and exists:
            if seen and mine.st_mode not in (seen.mode, now.st_mode):
                self.add(path, "mode", mine, self.moved(path, now))
        elif _is_folder(seen and seen.mode):
            lost = True
        else:
            self.add(path, "replaced" if now else "added", mine, lost or self.moved(path, now))
        opaque = opaque or upper.is_opaque(f"{self.found.layer}/{path}")
        self.folder(path + "/", exists=exists, opaque=opaque, lost=lost)
        # A new folder that only leads to the CLI's own files is no work of the task's.
        only_leads = len(self.found.spared) > held_back and len(self.found.changes) == position + 1
        if only_leads and now is None and not lost:
            self.found.changes.pop()

    def leaf(self, path: str, mine: os.stat_result, now: os.stat_result | None, lost: bool) -> None:
        if now is None:
            self.add(path, "added", mine, lost or self.moved(path, now))
        elif stat.S_IFMT(now.st_mode) != stat.S_IFMT(mine.st_mode):
            emptied = not stat.S_ISDIR(now.st_mode) or self.empty(path)
            self.add(path, "replaced", mine, not emptied or self.moved(path, now))
        elif now.st_size != mine.st_size or self.differs(path, mine.st_mode):
            self.add(path, "edited", mine, self.moved(path, now))
        elif (now.st_mode ^ mine.st_mode) & 0o777:
            self.add(path, "mode", mine, self.moved(path, now))

    def delete(self, path: str, now: os.stat_result) -> bool:
        """False if it is a folder that has to stay, because of something spared in it."""
        if stat.S_ISDIR(now.st_mode) and not self.empty(path):
            return False
        self.add(path, "deleted", now, self.moved(path, now))
        return True

    def empty(self, folder: str) -> bool:
        gone = [
            not is_spared(path := f"{folder}/{name}", self.spared) and self.delete(path, now)
            for name, now in sorted(_listing(f"{self.found.project}/{folder}").items())
        ]
        return all(gone)

    def differs(self, path: str, mode: int) -> bool:
        theirs = digest(f"{self.found.project}/{path}", mode)
        return theirs != digest(f"{self.found.layer}/{path}", mode)

    def moved(self, path: str, now: os.stat_result | None) -> bool:
        return not is_as_seen(self.baseline.get(path), f"{self.found.project}/{path}", now)

    def add(self, path: str, action: Action, status: os.stat_result, conflict: bool) -> None:
        kind = KINDS.get(stat.S_IFMT(status.st_mode), "file")
        # A folder's set-group bit only picks a group. On a file, such bits grant the user's rights.
        mode = status.st_mode & (0o3777 if kind == "folder" else 0o777)
        self.found.changes.append(Change(path, action, kind, mode, conflict))
