"""A layer's files, handled from outside. The task wrote them, so no link in them is followed."""

import json
import os
import shutil
import stat
import sys
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from clivet_runtime.errors import DispatchError
from clivet_runtime.sandbox.plan import Layer, holder
from clivet_runtime.system.removal import remove

_OPAQUE = "user.overlay.opaque"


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
    return _OPAQUE in os.listxattr(folder) and os.getxattr(folder, _OPAQUE) == b"y"


def clear_opaque(folder: Path) -> None:
    if sys.platform == "linux" and is_opaque(str(folder)):
        os.removexattr(folder, _OPAQUE)


def is_folder(path: Path) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


class Place(NamedTuple):
    """A path as the task sees it. A side is None where it adds nothing to that view."""

    own: Path | None
    real: Path | None

    @classmethod
    def of(cls, layers: Iterable[Layer], path: Path) -> Place:
        if (layer := holder(layers, path)) is None:
            return cls(None, path)
        top = cls(layer.upper if is_folder(layer.upper) else None, layer.path)
        return top.below(str(path.relative_to(layer.path)))

    def below(self, path: str) -> Place:
        own, real = self
        for name in Path(path).parts:
            own = own / name if own and is_folder(own) and os.path.lexists(own / name) else None
            real = real and real / name
            if own and (not is_folder(own) or is_opaque(str(own))):
                real = None
        return Place(own, real)

    def exists(self) -> bool:
        if self.own:
            return not is_whiteout(self.own.lstat())
        return self.real is not None and os.path.lexists(self.real)

    def read(self) -> bytes | None:
        source = self.own or self.real
        return read(source) if source else None

    def names(self) -> set[str]:
        return {name for side in self if side and is_folder(side) for name in os.listdir(side)}

    def copy(self, target: Path, depth: int = 32) -> None:
        """Copy the regular files at or below this path."""
        if (content := self.read()) is not None:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
        for name in self.names():
            if not depth:
                raise DispatchError(f"the task made too many folders in {self.own}")
            self.below(name).copy(target / name, depth - 1)


def forget(folder: Path, kept: Collection[str]) -> None:
    """Drop all that a layer's folder holds but `kept`, so that the real files show again."""
    leading = {str(up) for path in kept for up in Path(path).parents}
    folders = [folder] if is_folder(folder) else []
    for each in folders:
        each.chmod(each.stat().st_mode | 0o700)
        clear_opaque(each)
        for path in list(each.iterdir()):
            if (name := str(path.relative_to(folder))) in kept:
                continue
            if name in leading and is_folder(path):
                folders.append(path)
            else:
                remove(path)
        flush(each)


def flush(path: Path | str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def save(path: Path, value: object) -> None:
    """Replace a JSON file of the store, whole and on the disk."""
    draft = path.with_suffix(".new")
    write_private(draft, json.dumps(value).encode())
    flush(draft)
    draft.replace(path)
    flush(path.parent)
