"""A task's changes in the form that `git apply` takes."""

import os
import stat
import tempfile
from pathlib import Path
from typing import IO

from clivet_runtime.sandbox.comparison import Comparison
from clivet_runtime.sandbox.git import NO_USER_SETTINGS, Git


def patch(compared: Comparison, prefix: Path) -> bytes:
    """From the project as it is, so that it applies. A conflict is given as the task made it."""
    folder = Path(tempfile.mkdtemp(dir=compared.scratch))
    git = Git(folder, env={**NO_USER_SETTINGS, "GIT_DIR": str(folder)})
    git("init", "--bare", "--template=")
    found = compared.found
    with tempfile.TemporaryFile(dir=folder) as stream:
        _begin(stream, "before")
        for change in found.changes:
            base = compared.baseline.content(change.path) if change.conflict else None
            if base is not None:
                mode = compared.baseline.files[change.path].mode
                _put(stream, prefix / change.path, mode, base)
            elif (now := compared.before.get(change.path)) and not stat.S_ISDIR(now.st_mode):
                _put_file(stream, prefix / change.path, Path(found.project, change.path), None)
        _begin(stream, "after")
        for change in found.changes:
            if change.action != "deleted" and change.kind != "folder":
                own = Path(found.layer, change.path)
                source, wanted = (
                    (own, None) if change.conflict else (compared.source(change), change.mode)
                )
                _put_file(stream, prefix / change.path, source, wanted)
        stream.seek(0)
        git("fast-import", "--quiet", given=stream)
    return git("diff-tree", "--patch", "--binary", "--full-index", "before", "after", "--")


def _begin(stream: IO[bytes], branch: str) -> None:
    stream.write(f"commit refs/heads/{branch}\ncommitter <> 0 +0000\ndata 0\n".encode())


def _put_file(stream: IO[bytes], name: Path, file: Path, permissions: int | None) -> None:
    mode = file.lstat().st_mode
    if stat.S_ISLNK(mode):
        _put(stream, name, mode, os.fsencode(os.readlink(file)))
    elif stat.S_ISREG(mode):
        _put(stream, name, mode if permissions is None else permissions, file.read_bytes())


def _put(stream: IO[bytes], name: Path, mode: int, content: bytes) -> None:
    kind = b"120000" if stat.S_ISLNK(mode) else b"755" if mode & stat.S_IXUSR else b"644"
    quoted = b"".join(b"\\%03o" % byte for byte in os.fsencode(name))
    stream.writelines([b'M %s inline "%s"\ndata %d\n' % (kind, quoted, len(content)), content])
