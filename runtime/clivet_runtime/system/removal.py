"""Deletes what an agent has had its hands on."""

import os
import stat
import sys
from pathlib import Path


def remove(path: Path) -> None:
    """Delete a tree of any depth, including the folders with mode 000 that the kernel makes."""
    if not os.path.lexists(path):
        return
    if not stat.S_ISDIR(path.lstat().st_mode):
        path.unlink()
        return
    path.chmod(0o700)
    # Folders are moved up to the top as they are met, so that no path grows too long to use.
    folders = [path]
    for folder in folders:
        for entry in list(os.scandir(folder)):
            if entry.is_dir(follow_symlinks=False) and not entry.is_junction():
                os.chmod(entry, 0o700)
                folders.append(Path(entry).rename(path / os.urandom(8).hex()))
            else:
                if sys.platform == "win32":  # It deletes no read-only file, such as git's objects.
                    os.chmod(entry, stat.S_IWRITE, follow_symlinks=False)
                os.unlink(entry)
    for folder in reversed(folders):
        folder.rmdir()
