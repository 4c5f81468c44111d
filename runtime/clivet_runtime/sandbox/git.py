"""Runs git outside the sandbox, where it must start no program that any settings name."""

import os
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

from clivet_runtime.errors import DispatchError

# Even the user's own settings can name a script in the project, which a task may have landed.
_SETTINGS = {
    "core.fsmonitor": "false",
    "core.fsync": "all",
    "core.hooksPath": os.devnull,
    "protocol.allow": "never",
    "safe.bareRepository": "explicit",
}
_PASSED_ON = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM")
_FIXED = {"GIT_NO_LAZY_FETCH": "1", "GIT_NO_REPLACE_OBJECTS": "1", "GIT_OPTIONAL_LOCKS": "0"}
NO_USER_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class GitError(DispatchError):
    pass


class Git:
    def __init__(
        self, folder: Path, settings: Mapping[str, str] = {}, env: Mapping[str, str] = {}
    ) -> None:
        self._folder = folder
        self._env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name.startswith(_PASSED_ON)
        }
        settings = {**_SETTINGS, **settings}
        self._env |= {**_FIXED, **env, "GIT_CONFIG_COUNT": str(len(settings))}
        for number, (key, value) in enumerate(settings.items()):
            self._env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}

    def attempt(
        self,
        *words: str | Path,
        given: bytes | IO[bytes] = b"",
        into: IO[bytes] | None = None,
        env: Mapping[str, str] = {},
    ) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                ["git", *words],
                cwd=self._folder,
                env={**self._env, **env},
                input=given if isinstance(given, bytes) else None,
                stdin=None if isinstance(given, bytes) else given,
                stdout=into or subprocess.PIPE,
                stderr=subprocess.PIPE,
                check=False,
            )
        except OSError as error:
            raise GitError(f"git cannot be run: {error}") from None

    def __call__(
        self,
        *words: str | Path,
        given: bytes | IO[bytes] = b"",
        into: IO[bytes] | None = None,
        env: Mapping[str, str] = {},
    ) -> bytes:
        done = self.attempt(*words, given=given, into=into, env=env)
        if done.returncode:
            raise GitError(f"git failed: {done.stderr.decode(errors='replace').strip()[-400:]}")
        return done.stdout

    def lines(self, *words: str, given: bytes = b"", env: Mapping[str, str] = {}) -> list[str]:
        return os.fsdecode(self(*words, given=given, env=env)).split("\n")[:-1]

    def paths(self, command: str, *words: str) -> list[str]:
        return os.fsdecode(self(command, "-z", *words)).split("\0")[:-1]

    def answer(self, *words: str) -> str | None:
        """One line, or None where git fails, as it does for a name that it does not know."""
        done = self.attempt(*words)
        return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

    def head(self) -> str | None:
        return self.answer("rev-parse", "--quiet", "--verify", "HEAD^{commit}")

    def converse(self, *words: str | Path) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            ["git", *words],
            cwd=self._folder,
            env={**self._env, "GIT_FLUSH": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )


@dataclass(frozen=True)
class Repository:
    """One of the user's own. Git is never pointed at a task's."""

    root: Path
    folder: Path
    """Holds this working tree's HEAD and index."""
    common: Path
    """Holds the objects and branches."""

    @classmethod
    def around(cls, project: Path) -> Repository | None:
        """None also if the repository ignores the whole project, as one for dotfiles may."""
        git = Git(project)
        if (found := cls._asked(git)) is None or not project.is_relative_to(found.root):
            return None
        if project != found.root and git.answer("check-ignore", "--quiet", ".") is not None:
            return None
        return found

    @classmethod
    def of(cls, folder: Path) -> Repository | None:
        """The submodule whose git folder this is."""
        return cls._asked(Git(folder, env={"GIT_DIR": str(folder)}))

    @classmethod
    def _asked(cls, git: Git) -> Repository | None:
        asked = ("--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir")
        try:
            root, folder, common = map(Path, git.lines("rev-parse", *asked))
        except GitError, ValueError:
            return None
        return cls(root, folder, common)

    @cached_property
    def git(self) -> Git:
        """With every filter switched off, since comparing a file with the index would run one."""
        listed = Git(self.root).attempt("config", "-z", "--name-only", "--get-regexp", r"^filter\.")
        keys = os.fsdecode(listed.stdout).split("\0")[:-1]
        return Git(self.root, dict.fromkeys(keys, ""))

    def clean_blobs(self, project: Path) -> dict[str, str]:
        """The blob of each file below `project` that is as the index has it."""
        within = ("-C", project)
        listed = os.fsdecode(self.git(*within, "ls-files", "-z", "--stage", "-v")).split("\0")
        blobs = {}
        for entry in listed:
            if entry.startswith("H 100"):  # Git does not look at a file with another letter.
                about, _, path = entry.partition("\t")
                blobs[path] = about[9:-2]
        asked = ("diff-files", "-z", "--name-only", "--relative", "--ignore-submodules")
        for path in os.fsdecode(self.git(*within, *asked)).split("\0"):
            blobs.pop(path, None)
        return blobs

    def ignored(self, project: Path) -> set[str]:
        """The outermost ignored paths below `project`."""
        asked = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        listed = os.fsdecode(self.git("-C", project, *asked)).split("\0")[:-1]
        return {path.removesuffix("/") for path in listed}

    def checked_out(self, blob: str, path: Path, size: int) -> bytes | None:
        """The file that `blob` stood for. Its size tells whether git had changed its line ends."""
        for how in (("blob",), ("--filters", f"--path={path.relative_to(self.root)}")):
            done = self.git.attempt("cat-file", *how, blob)
            if not done.returncode and len(done.stdout) == size:
                return done.stdout
        return None


def joined(items: Iterable[str], end: str = "\n") -> bytes:
    return os.fsencode("".join(item + end for item in items))


def merge(scratch: Path, yours: bytes, base: bytes, tasks: bytes) -> tuple[bytes, bool] | None:
    """The merged text, and whether it has conflict markers. None for what is not text."""
    sides = {"yours": yours, "base": base, "task": tasks}
    for name, content in sides.items():
        (scratch / name).write_bytes(content)
    try:
        git = Git(scratch, env={**NO_USER_SETTINGS, "GIT_DIR": os.devnull})
        done = git.attempt("merge-file", "--stdout", *sides)
    except GitError:
        return None
    return (done.stdout, done.returncode > 0) if 0 <= done.returncode < 128 else None
