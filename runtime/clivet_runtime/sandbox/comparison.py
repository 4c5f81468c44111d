"""Compares the task's layer with the project as it was and as it is."""

import os
import stat
from collections.abc import Callable, Container
from dataclasses import dataclass, field, replace
from pathlib import Path

from clivet_runtime.errors import DispatchError
from clivet_runtime.sandbox import git, upper
from clivet_runtime.sandbox.baseline import Baseline, digest, is_spared
from clivet_runtime.sandbox.changes import LARGEST_DIFF, Action, Change, Changes, Choices

DEEPEST = 200
LARGEST_MERGED = 64 << 20
KINDS = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}

type Status = os.stat_result


@dataclass
class Comparison:
    found: Changes
    spared: Container[str]
    baseline: Baseline
    is_ignored: Callable[[Path, bool], bool]
    choices: Choices
    scratch: Path
    knows_start: bool = True
    """Without a baseline, the project is taken to be as the task saw it."""
    merged: dict[str, Path] = field(default_factory=dict)
    """The files that hold both sides' changes."""
    before: dict[str, Status] = field(default_factory=dict)
    """The project's side of each change."""
    written: list[str] = field(default_factory=list)
    """The task's files and links, changed or not."""
    covered: set[str] = field(default_factory=set)
    """Where the layer hides what the project has."""

    def run(self) -> Comparison:
        if upper.is_folder(Path(self.found.layer)):
            opaque = upper.is_opaque(self.found.layer)
            self._folder("", exists=True, opaque=opaque, lost=False)
        return self

    def source(self, change: Change) -> Path:
        return self.merged.get(change.path) or Path(self.found.layer, change.path)

    def _folder(self, prefix: str, *, exists: bool, opaque: bool, lost: bool) -> None:
        """Compare a folder of the layer. `lost` means that it was removed outside."""
        if prefix.count("/") > DEEPEST:
            raise DispatchError(f"the task made folders more than {DEEPEST} deep in {prefix:.80}")
        own = _listing(f"{self.found.layer}/{prefix}")
        real = _listing(f"{self.found.project}/{prefix}") if exists else {}
        for name in sorted({*own, *real} if opaque else own):
            path, mine, now = prefix + name, own.get(name), real.get(name)
            if is_spared(path, self.spared):
                self.found.spared += [path] * (mine is not None)
            elif mine is None or upper.is_whiteout(mine):
                self.covered.add(path)
                if now is not None and (mine is not None or self._was_seen(path)):
                    self._delete(path, now)
            elif stat.S_IFMT(mine.st_mode) not in KINDS:
                self.found.spared.append(path)
            elif self._is_left_out(path, mine):
                continue
            elif stat.S_ISDIR(mine.st_mode):
                self._subfolder(path, mine, now, opaque=opaque, lost=lost)
            else:
                self.written.append(path)
                self._leaf(path, mine, now, lost=lost)

    def _is_left_out(self, path: str, status: Status) -> bool:
        if path in self.choices.keep:
            return True
        is_folder = stat.S_ISDIR(status.st_mode)
        if ignored := self.is_ignored(Path(self.found.project, path), is_folder):
            self.found.ignored.append(path)
        return ignored

    def _subfolder(
        self, path: str, mine: Status, now: Status | None, opaque: bool, lost: bool
    ) -> None:
        found, seen = self.found, self.baseline.files.get(path)
        exists = now is not None and stat.S_ISDIR(now.st_mode)
        position, held_back = len(found.changes), len(found.spared) + len(found.ignored)
        if now is not None and exists:
            if seen and mine.st_mode not in (seen.mode, now.st_mode):
                self._add(path, "mode", mine, now, self._moved(path, now))
        elif seen and stat.S_ISDIR(seen.mode):
            lost = True
        else:
            action: Action = "replaced" if now else "added"
            self._add(path, action, mine, now, lost or self._moved(path, now))
        if opaque := opaque or upper.is_opaque(f"{found.layer}/{path}"):
            self.covered.add(path)
        self._folder(path + "/", exists=exists, opaque=opaque, lost=lost)
        # A new folder that only leads to what is not landed is no work of the task's.
        only_leads = len(found.spared) + len(found.ignored) > held_back
        is_alone = len(found.changes) == position + 1 and found.changes[-1].path == path
        if only_leads and now is None and is_alone:
            found.changes.pop()

    def _leaf(self, path: str, mine: Status, now: Status | None, lost: bool) -> None:
        seen, own = self.baseline.files.get(path), f"{self.found.layer}/{path}"
        same_kind = now is not None and stat.S_IFMT(now.st_mode) == stat.S_IFMT(mine.st_mode)
        moved = lost or self._moved(path, now)
        unedited = moved and self.baseline.has_content_of(path, own, mine)
        if unedited and seen and seen.mode == mine.st_mode:
            return  # It was only opened for writing, or changed back.
        if now is None:
            self._add(path, "added", mine, now, moved)
        elif not same_kind:
            self.covered.add(path)
            self._replace(path, mine, now, moved)
        elif moved and stat.S_ISREG(mine.st_mode):
            self._merge(path, mine, now, unedited)
        elif self._differs(path, mine, now):
            self._add(path, "edited", mine, now, moved)
        elif (now.st_mode ^ mine.st_mode) & 0o777:
            self._add(path, "mode", mine, now, moved)

    def _replace(self, path: str, mine: Status, now: Status, moved: bool) -> None:
        emptied = not stat.S_ISDIR(now.st_mode) or self._empty(path)
        if emptied or moved:
            self._add(path, "replaced", mine, now, moved)
        else:
            aside = f"{path}~yours"
            taken = any(os.path.lexists(f"{top}/{aside}") for top in self._sides)
            self._add(path, "replaced", mine, now, taken, aside=aside)

    def _merge(self, path: str, mine: Status, now: Status, unedited: bool) -> None:
        """Both sides have changed a file."""
        seen = self.baseline.files.get(path)
        own, real = (Path(top, path) for top in self._sides)
        was_file = seen is not None and stat.S_ISREG(seen.mode)
        # Each permission bit goes to the side that changed it.
        old = seen.mode if seen and was_file else now.st_mode
        mode = (old ^ ((old ^ mine.st_mode) | (old ^ now.st_mode))) & 0o777
        content, clash = real, False
        if not unedited and self._differs(path, mine, now):
            if self.baseline.has_content_of(path, str(real), now):
                content = own
            elif merged := self._merge_lines(path, max(mine.st_size, now.st_size)):
                text, clash = merged
                if text != real.read_bytes():
                    content = self.scratch / f"merged-{len(self.merged)}"
                    content.write_bytes(text)
                    if len(text) <= LARGEST_DIFF:
                        self.found.merged[path] = text
            else:
                self._add(path, "edited", mine, now, conflict=True)
                return
        if content == real and mode == now.st_mode & 0o777:
            return
        self.merged[path] = content
        conflict = clash and not self.choices.markers
        action: Action = "edited" if conflict or content == own else "merged"
        action = "mode" if content == real else action
        self._add(path, action, mine, now, conflict)
        self.found.changes[-1] = replace(self.found.changes[-1], mode=mode, markers=clash)

    def _merge_lines(self, path: str, size: int) -> tuple[bytes, bool] | None:
        if size > LARGEST_MERGED:
            return None
        own, real = (Path(top, path).read_bytes() for top in self._sides)
        if (base := self.baseline.content(path)) is not None:
            return git.merge(self.scratch, real, base, own)
        # With nothing to start from, every difference is a clash.
        merged = git.merge(self.scratch, real, b"", own)
        return merged if merged and (merged[1] or path not in self.baseline.files) else None

    def _delete(self, path: str, now: Status) -> bool:
        """False if it stays, as a folder does that holds something which is not landed."""
        if self._is_left_out(path, now) or (stat.S_ISDIR(now.st_mode) and not self._empty(path)):
            return False
        self._add(path, "deleted", now, now, self._moved(path, now))
        return True

    def _empty(self, folder: str) -> bool:
        gone = [
            not is_spared(path := f"{folder}/{name}", self.spared) and self._delete(path, now)
            for name, now in sorted(_listing(f"{self.found.project}/{folder}").items())
        ]
        return all(gone)

    @property
    def _sides(self) -> tuple[str, str]:
        return self.found.layer, self.found.project

    def _differs(self, path: str, mine: Status, now: Status) -> bool:
        if mine.st_size != now.st_size:
            return True
        own, real = (digest(f"{top}/{path}", mine.st_mode) for top in self._sides)
        return own != real

    def _moved(self, path: str, now: Status | None) -> bool:
        return self.knows_start and not self.baseline.is_as_seen(path, now)

    def _was_seen(self, path: str) -> bool:
        return not self.knows_start or path in self.baseline.files

    def _add(
        self,
        path: str,
        action: Action,
        status: Status,
        now: Status | None,
        conflict: bool,
        aside: str | None = None,
    ) -> None:
        kind = KINDS.get(stat.S_IFMT(status.st_mode), "file")
        # A folder's set-group bit only picks a group. On a file, such bits grant the user's rights.
        mode = status.st_mode & (0o3777 if kind == "folder" else 0o777)
        is_new_link = kind == "link" and action != "deleted"
        target = os.readlink(f"{self.found.layer}/{path}") if is_new_link else None
        self.found.changes.append(Change(path, action, kind, mode, conflict, target, aside=aside))
        if now is not None:
            self.before[path] = now


def _listing(folder: str) -> dict[str, Status]:
    return {entry.name: entry.stat(follow_symlinks=False) for entry in os.scandir(folder)}
