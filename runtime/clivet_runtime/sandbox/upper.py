"""A layer's files, handled from outside. The task wrote them, so no link in them is followed."""

import os
import shutil
import stat
import sys
from pathlib import Path

from clivet_runtime.errors import DispatchError
from clivet_runtime.sandbox.plan import Layer
from clivet_runtime.system.removal import remove


def make(layer: Layer) -> None:
    """Get a layer ready to be mounted. What an earlier start wrote is kept."""
    remove(layer.store / "work")  # A volatile mount leaves a mark there that refuses the next.
    for name in ("work", "masks", "merged"):
        (layer.store / name).mkdir(mode=0o700, parents=True, exist_ok=True)
    if not layer.upper.exists():
        layer.upper.mkdir()
        shutil.copymode(layer.path, layer.upper)


def locate(layer: Layer, path: Path) -> Path:
    """Where the layer keeps `path`. Refuses if the task put something else in a parent's place."""
    relative = path.relative_to(layer.path)
    for parent in reversed(relative.parents):
        kept = layer.upper / parent
        if os.path.lexists(kept) and not stat.S_ISDIR(kept.lstat().st_mode):
            raise DispatchError(
                f"the sandbox cannot be built: the task has replaced the folder"
                f" {layer.path / parent}; remove {kept} to get it back"
            )
    return layer.upper / relative


def read(kept: Path) -> bytes | None:
    regular = os.path.lexists(kept) and stat.S_ISREG(kept.lstat().st_mode)
    return kept.read_bytes() if regular else None


def write_private(kept: Path, content: bytes) -> None:
    remove(kept)
    kept.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    kept.touch(mode=0o600, exist_ok=False)
    kept.write_bytes(content)


def is_whiteout(status: os.stat_result) -> bool:
    """Whether this stands for a deletion. A task can make no other device file."""
    return stat.S_ISCHR(status.st_mode)


def is_opaque(folder: str) -> bool:
    """Whether the task deleted this folder and made it anew, which hides all that was in it."""
    if sys.platform != "linux":
        raise NotImplementedError
    mark = "user.overlay.opaque"
    return mark in os.listxattr(folder) and os.getxattr(folder, mark) == b"y"
