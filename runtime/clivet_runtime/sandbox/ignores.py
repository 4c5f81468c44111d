"""Asks git what it would ignore once the task's own ignore files have landed."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from clivet_runtime.sandbox.git import GitError, Repository
from clivet_runtime.sandbox.upper import Place

_FIELDS = 4  # Of an answer: the ignore file, the line, the pattern and the path.


class Ignores:
    """Git is shown a tree that holds only copies of the ignore files, and so no link."""

    def __init__(
        self,
        repository: Repository,
        place: Callable[[Path], Place],
        added: Callable[[Repository], Iterable[str]],
        scratch: Path,
        stack: ExitStack,
    ) -> None:
        """`added` gives the paths in the task's index."""
        self._repository, self._place, self._added, self._stack = repository, place, added, stack
        self._tree = Path(tempfile.mkdtemp(dir=scratch))
        self._entered: set[Path] = set()

    def covers(self, path: Path, is_folder: bool) -> bool:
        """Whether the path is ignored, and for a folder, all that is in it."""
        name = path.relative_to(self._repository.root)
        self._enter(name.parent)
        if is_folder:
            (self._tree / name).mkdir(exist_ok=True)
        return self._matches(name) and not self.tracks(path)

    def tracks(self, path: Path) -> bool:
        return str(path.relative_to(self._repository.root)) in self._tracked

    def _enter(self, folder: Path) -> None:
        if folder in self._entered:
            return
        if folder.name:
            self._enter(folder.parent)
        self._entered.add(folder)
        (self._tree / folder).mkdir(exist_ok=True)
        real = self._repository.root / folder / ".gitignore"
        rules = self._place(real).read()
        # A task that deletes the rules has not thereby been asked to delete what they covered.
        if rules := Place(None, real).read() if rules is None else rules:
            (self._tree / folder / real.name).write_bytes(rules)

    def _matches(self, name: Path) -> bool:
        git, answer = self._git, b""
        assert git.stdin
        assert git.stdout
        os.write(git.stdin.fileno(), b"./%s\0" % os.fsencode(name))
        while answer.count(b"\0") < _FIELDS:
            if not (more := os.read(git.stdout.fileno(), 1 << 16)):
                raise GitError(f"git cannot tell whether it ignores {name}")
            answer += more
        pattern = answer.split(b"\0")[2]
        return bool(pattern) and not pattern.startswith(b"!")

    @cached_property
    def _git(self) -> subprocess.Popen[bytes]:
        places = ("-C", self._tree, f"--git-dir={self._repository.folder}", "--work-tree=.")
        asked = ("check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching")
        return self._stack.enter_context(self._repository.git.converse(*places, *asked))

    @cached_property
    def _tracked(self) -> set[str]:
        """The files, and the folders that lead to them."""
        tracked: set[str] = set()
        for path in (*self._repository.git.paths("ls-files"), *self._added(self._repository)):
            while path and path not in tracked:
                tracked.add(path)
                path = path.rpartition("/")[0]
        return tracked
