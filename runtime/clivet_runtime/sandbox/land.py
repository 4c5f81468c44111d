"""Applies a task's changes to the project."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clivet_runtime.errors import DispatchError
from clivet_runtime.sandbox.changes import Change, Changes
from clivet_runtime.system.removal import remove

SHOWN = 10


def land(found: Changes) -> None:
    """Apply all of the changes or, if one is a conflict or cannot be copied, none."""
    if conflicts := found.conflicts:
        names = ", ".join(map(repr, conflicts[:SHOWN]))
        more = f" and {len(conflicts) - SHOWN} more" if len(conflicts) > SHOWN else ""
        raise DispatchError(
            f"nothing was landed, because these also changed outside the sandbox: {names}{more}."
            f" Undo those changes, or make the files equal to the task's in {found.layer}"
        )
    for folder in {Path(found.project, change.path).parent for change in found.changes}:
        if folder.is_dir() and not os.access(folder, os.W_OK):
            raise DispatchError(f"nothing was landed, because {folder} is not writable")
    if found.changes:
        _apply(found)
    _forget(Path(found.layer), {Path(found.layer, path) for path in found.spared})


def _apply(found: Changes) -> None:
    with tempfile.TemporaryDirectory(prefix=".landing-", dir=found.project) as staging:
        copies = {}
        for number, change in enumerate(found.changes):
            if change.action != "deleted" and change.kind != "folder":
                copy = copies[change] = f"{staging}/{number}"
                shutil.copyfile(f"{found.layer}/{change.path}", copy, follow_symlinks=False)
                if change.kind == "file":
                    os.chmod(copy, change.mode)
        for change in found.changes:
            _put(found.project, change, copies.get(change))
    # Last and innermost first, since a folder's mode may forbid writing to it.
    for change in reversed(found.changes):
        if change.kind == "folder" and change.action != "deleted":
            with _opened(found.project, change.path) as folder:
                os.chmod(folder, change.mode)


def _put(project: str, change: Change, copy: str | None) -> None:
    """A file is replaced, never written to: it may be a hard link to one outside the project."""
    parent, _, name = change.path.rpartition("/")
    with _opened(project, parent) as folder:
        if change.action in ("deleted", "replaced"):
            try:
                os.unlink(name, dir_fd=folder)
            except IsADirectoryError:
                os.rmdir(name, dir_fd=folder)
        if copy is not None:
            os.replace(copy, name, dst_dir_fd=folder)
        elif change.action in ("added", "replaced"):
            os.mkdir(name, 0o700, dir_fd=folder)


@contextmanager
def _opened(project: str, path: str) -> Iterator[int]:
    """Open a folder of the project without passing through a link."""
    if sys.platform != "linux":
        raise NotImplementedError
    folder = os.open(project, os.O_DIRECTORY)
    try:
        for name in filter(None, path.split("/")):
            outer, folder = folder, os.open(name, os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
            os.close(outer)
        yield folder
    finally:
        os.close(folder)


def _forget(layer: Path, spared: set[Path]) -> None:
    """Drop what has landed, so that the task's next turn sees the project's own files again."""
    leading = {layer, *(up for path in spared for up in path.parents if up.is_relative_to(layer))}
    for folder in leading:
        for path in set(folder.iterdir()) - leading - spared:
            remove(path)
