"""Changes the project whole or not at all, and only then lets go of the task's copies.

The work is done by a process in a session of its own, so it outlives the command that asked for it.
Every file that it replaces is moved aside, not deleted. If that process dies too, its journal
lets the next one put them back or, once all is on the disk, finish.
"""

import json
import os
import shutil
import stat
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypedDict
lazy import fcntl

import clivet_runtime
from clivet_runtime.errors import DispatchError
from clivet_runtime.sandbox import upper
from clivet_runtime.sandbox.git import Git, joined
from clivet_runtime.system.removal import remove

JOURNAL = "landing.json"
_FLUSHED_AT_ONCE = 16
_WHOLE = "whole"
_MAIN = f"import sys; sys.path.append(sys.argv[1]); import {__name__} as it; it.main(sys.argv[2])"


class Step(NamedTuple):
    path: str
    old: str | None
    """The identity of what is there. None for nothing."""
    old_mode: int
    source: str | None
    """The file or link that goes there."""
    mode: int | None
    """None for a deletion. With no source, a folder is made or has its mode changed."""
    aside: str | None

    @property
    def is_folder(self) -> bool:
        return self.source is None and self.mode is not None

    @property
    def was_folder(self) -> bool:
        return stat.S_ISDIR(self.old_mode)


class Landing(TypedDict):
    project: str
    steps: list[Step]
    refs: dict[str, dict[str, str]]
    """For each repository, the refs to make."""
    forgotten: dict[str, list[str]]
    """The layers' folders to empty afterwards, each with the paths that stay."""


class _Journal(Landing):
    staging: str
    staged: dict[str, str]
    """The identity of each new file, by its path."""
    done: bool


def identity(status: os.stat_result) -> str:
    """Outlasts a rename, but not an edit."""
    if stat.S_ISDIR(status.st_mode):
        return "folder"
    return f"{status.st_ino} {status.st_mode} {status.st_size} {status.st_mtime_ns}"


@contextmanager
def lock(folder: Path) -> Iterator[int]:
    """Held until every process that has the descriptor has closed it."""
    if sys.platform != "linux":
        raise NotImplementedError
    descriptor = os.open(folder, os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield descriptor
    finally:
        os.close(descriptor)


def alone(store: Path) -> AbstractContextManager[int]:
    """Make the landings of all tasks take turns, so that each merges with the one before."""
    return lock(store.parent.parent)


def carry_out(store: Path, landing: Landing, locks: Sequence[int]) -> None:
    package = Path(clivet_runtime.__file__).parent.parent
    with tempfile.TemporaryFile(dir=store) as order, tempfile.TemporaryFile(dir=store) as said:
        order.write(json.dumps(landing).encode())
        order.seek(0)
        argv = [sys.executable, "-I", "-c", _MAIN, str(package), str(store)]
        worker = subprocess.Popen(
            argv, stdin=order, stdout=said, stderr=said, pass_fds=locks, start_new_session=True
        )
        while worker.returncode is None:
            with suppress(KeyboardInterrupt):  # It reads files that the caller would now delete.
                worker.wait()
        said.seek(0)
        cause = said.read().decode(errors="replace").strip()
    if cause.startswith(_WHOLE):
        with suppress(OSError, DispatchError):  # It has landed. The next command says what is left.
            settle(store)
    elif not settle(store):
        raise DispatchError(f"nothing was landed: {cause or 'the landing was interrupted'}")


def main(store: str) -> None:
    try:
        apply(Path(store), json.load(sys.stdin.buffer))
        print(_WHOLE, flush=True)
        settle(Path(store))
    except (OSError, DispatchError) as error:
        sys.exit(str(error))


def apply(store: Path, landing: Landing) -> None:
    """Up to the point from which `settle` finishes the landing and no longer undoes it."""
    project, steps = landing["project"], [Step(*step) for step in landing["steps"]]
    staging = f"{project}/.landing-{os.urandom(6).hex()}"
    journal = _Journal(**landing, staging=staging, staged={}, done=False)
    try:
        if steps:
            upper.save(store / JOURNAL, journal)
            journal["staged"] = _stage(staging, steps)
            upper.save(store / JOURNAL, journal)
            for number, step in enumerate(steps):
                _take(project, step, f"{staging}/{number}")
            _flush_folders(project, steps)
            # Last and innermost first, since a folder's mode may forbid writing to it.
            for step in reversed(steps):
                if step.is_folder and step.mode is not None:
                    with _opened(project, step.path) as folder:
                        os.chmod(folder, step.mode)
                        os.fsync(folder)
        for root, refs in landing["refs"].items():
            orders = joined(f"create {ref} {commit}" for ref, commit in refs.items())
            Git(Path(root))("update-ref", "-m", "dispatch land", "--stdin", given=orders)
        journal["done"] = True
        upper.save(store / JOURNAL, journal)
    except OSError, DispatchError:
        settle(store)
        raise


def settle(store: Path) -> bool:
    """Finish the landing in the journal if it was whole, or else undo it. Says which."""
    if not (store / JOURNAL).exists():
        return False
    journal: _Journal = json.loads((store / JOURNAL).read_bytes())
    project, staging = journal["project"], journal["staging"]
    if journal["done"]:
        try:
            for folder, kept in journal["forgotten"].items():
                upper.forget(Path(folder), set(kept))
        except OSError as error:
            raise DispatchError(
                f"all has landed, but the task's copies are left: {error}"
            ) from None
    elif os.path.exists(f"{staging}/begun"):
        _undo(project, [Step(*step) for step in journal["steps"]], staging, journal["staged"])
        os.unlink(f"{staging}/begun")
    remove(Path(staging))
    (store / JOURNAL).unlink()
    upper.flush(store)
    return journal["done"]


def _stage(staging: str, steps: list[Step]) -> dict[str, str]:
    os.mkdir(staging, 0o700)
    Path(staging, ".gitignore").write_bytes(b"*\n")
    Path(staging, "begun").touch()

    def copy(number: int, step: Step) -> tuple[str, str]:
        assert step.source is not None
        assert step.mode is not None
        new = shutil.copyfile(step.source, f"{staging}/{number}", follow_symlinks=False)
        if not os.path.islink(new):
            with open(new, "rb") as file:
                os.chmod(new, step.mode)
                os.fsync(file.fileno())
        return step.path, identity(os.lstat(new))

    with ThreadPoolExecutor(_FLUSHED_AT_ONCE) as pool:
        copies = [pool.submit(copy, *each) for each in enumerate(steps) if each[1].source]
    upper.flush(staging)
    upper.flush(Path(staging).parent)
    return dict(each.result() for each in copies)


def _take(project: str, step: Step, new: str) -> None:
    """A file is replaced, never written to: it may be a hard link to one outside the project."""
    parent, _, name = step.path.rpartition("/")
    with _opened(project, parent) as folder:
        if _identity_in(folder, name) != step.old:
            raise DispatchError(f"{step.path!r} changed during the landing; land again")
        if step.was_folder and step.is_folder:
            return
        if step.aside:
            os.rename(name, os.path.basename(step.aside), src_dir_fd=folder, dst_dir_fd=folder)
        elif step.was_folder:
            os.rmdir(name, dir_fd=folder)
        elif step.old:
            os.rename(name, f"{new}.old", src_dir_fd=folder)
        if step.source:
            os.rename(new, name, dst_dir_fd=folder)
        elif step.is_folder:
            os.mkdir(name, 0o700, dir_fd=folder)


def _undo(project: str, steps: list[Step], staging: str, staged: dict[str, str]) -> None:
    """Can be repeated. What someone has changed since the landing stopped is left as it is."""
    for step in steps:
        if step.is_folder:
            with suppress(OSError), _opened(project, step.path) as folder:
                os.chmod(folder, stat.S_IMODE(step.old_mode) if step.was_folder else 0o700)
    for number, step in reversed(list(enumerate(steps))):
        parent, _, name = step.path.rpartition("/")
        with suppress(FileNotFoundError, NotADirectoryError), _opened(project, parent) as folder:
            if step.source and _identity_in(folder, name) == staged.get(step.path, ""):
                os.unlink(name, dir_fd=folder)
            elif step.is_folder and not step.was_folder:
                with suppress(OSError):  # It was never made, or someone has put a file there.
                    os.rmdir(name, dir_fd=folder)
            if _identity_in(folder, name) is not None:
                continue
            if step.aside:
                os.rename(os.path.basename(step.aside), name, src_dir_fd=folder, dst_dir_fd=folder)
            elif step.was_folder:
                os.mkdir(name, dir_fd=folder)
                os.chmod(name, stat.S_IMODE(step.old_mode), dir_fd=folder)
            else:
                os.rename(f"{staging}/{number}.old", name, dst_dir_fd=folder)
    for number, step in enumerate(steps):
        # Its place is taken, but it may be the only copy of the user's work.
        if os.path.lexists(old := f"{staging}/{number}.old"):
            kept = Path(project, f"before-{Path(staging).name.lstrip('.')}", step.path)
            kept.parent.mkdir(parents=True, exist_ok=True)
            os.rename(old, kept)
            upper.flush(kept.parent)
    _flush_folders(project, steps)


def _flush_folders(project: str, steps: list[Step]) -> None:
    for parent in {step.path.rpartition("/")[0] for step in steps}:
        with suppress(FileNotFoundError, NotADirectoryError), _opened(project, parent) as folder:
            os.fsync(folder)


def _identity_in(folder: int, name: str) -> str | None:
    try:
        return identity(os.lstat(name, dir_fd=folder))
    except FileNotFoundError:
        return None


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
