"""What a task did inside a `.git`, read through a copy that has none of its settings or links."""

import os
import re
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from clivet_runtime.sandbox import upper
from clivet_runtime.sandbox.baseline import is_within
from clivet_runtime.sandbox.git import NO_USER_SETTINGS, Git, Repository, joined
from clivet_runtime.sandbox.upper import Place

_OBJECT = re.compile(r"[0-9a-f]{2}/[0-9a-f]+|pack/[\w-]+\.(pack|idx)")
_COMMIT = re.compile(rb"[0-9a-f]{40}([0-9a-f]{24})?")
_COPIED = ("refs", "packed-refs", "reftable", "logs/refs/stash", "shallow")
_OWN_IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "dispatch"), ("EMAIL", "dispatch@localhost"))
}


@dataclass(frozen=True)
class Tip:
    """A branch, tag, stash entry or index whose content only the task has."""

    name: str
    commit: str
    ref: str
    """What it is called once it has landed."""
    repository: str

    @property
    def is_branch(self) -> bool:
        return self.name not in ("stash", "staged") and not self.name.startswith(
            ("tags/", "notes/")
        )


class History:
    def __init__(
        self, repository: Repository, place: Callable[[Path], Place], scratch: Path, task: str
    ) -> None:
        self.repository = repository
        self._place, self._scratch, self._task = place, scratch, task
        self._common, self._folder = place(repository.common), place(repository.folder)

    def indexed(self) -> list[str]:
        return self._git.paths("ls-files") if self._folder.below("index").own else []

    @cached_property
    def tips(self) -> list[Tip]:
        if not has_objects(self._common):
            return []
        named = {commit: name for name, commit in reversed(list(self._named()))}
        candidates = [commit for commit in named if commit not in self._known]
        if not candidates:
            return []
        walked = self._git.lines("rev-list", "--stdin", given=self._range(candidates))
        kinds = self._git.lines("cat-file", "--batch-check=%(objecttype)", given=joined(candidates))
        new, root = set(walked), str(self.repository.root)
        return [
            Tip(name := named[id], id, f"refs/dispatch/{self._task}/{name}-{id[:10]}", root)
            for id, kind in reversed(list(zip(candidates, kinds, strict=True)))
            if id in new or kind != "commit"
        ]

    def worktrees(self) -> Iterator[Path]:
        """The working trees that the task has added, and that only it has."""
        folders = self._common.below("worktrees")
        for name in sorted(folders.names()):
            link = folders.below(f"{name}/gitdir")
            if link.own and (text := link.read()):
                path = self.repository.common / "worktrees" / name / os.fsdecode(text)
                path = Path(os.path.normpath(path))
                if self._place(path.parent).own:
                    yield path.parent

    def head(self, start: str | None) -> str | None:
        """What the task's files go on from. A HEAD that only the user has moved is not that."""
        seen = self._git.head()
        return (start or seen) if seen == self.repository.git.head() else seen

    def commit(
        self,
        start: str | None,
        written: Mapping[Path, list[str]],
        covered: Collection[str],
        message: str,
    ) -> str:
        """The task's HEAD, with one more commit if it has left changes uncommitted.

        `written` gives its files by the folder that stands for the root. It has deleted whatever
        else lay at or below `covered`.
        """
        git, parent = self._git, self.head(start)
        index = {"GIT_INDEX_FILE": str(self._copy / "branch-index")}
        git("read-tree", parent or "--empty", env=index)
        listed = os.fsdecode(git("ls-files", "-z", env=index)).split("\0")[:-1]
        # A file that the task committed and then deleted has left no trace in the layer.
        added = set(listed).difference(self.repository.git.paths("ls-files"))
        root = self._place(self.repository.root)
        doubtful = (path for path in listed if is_within(path, covered) or path in added)
        gone = [path for path in doubtful if not root.below(path).exists()]
        if parent != git.head():  # Then what the user has deleted since is not the task's doing.
            gone = [path for path in gone if is_within(path, covered)]
        update = ("update-index", "--add", "--replace", "-z")
        empty = ("-C", tempfile.mkdtemp(dir=self._scratch), "--work-tree=.")
        git(*empty, *update, "--force-remove", "--stdin", given=joined(gone, "\0"), env=index)
        ends = self.repository.git.answer("config", "core.autocrlf") or "false"
        for folder, paths in written.items():
            within = ("-C", folder, "--work-tree=.", "-c", f"core.autocrlf={ends}")
            git(*within, *update, "--stdin", given=joined(paths, "\0"), env=index)
        (tree,) = git.lines("write-tree", "--missing-ok", env=index)
        if parent and tree == git.answer("rev-parse", f"{parent}^{{tree}}"):
            return parent
        parents = ("-p", parent) if parent else ()
        return git.lines("commit-tree", tree, *parents, "-m", message, env=self._identity())[0]

    def send(self, commits: list[str]) -> None:
        """Give the user's repository the objects. It checks each, as it would from a stranger."""
        with tempfile.TemporaryFile(dir=self._scratch) as pack:
            self._git("pack-objects", "--revs", "--stdout", given=self._range(commits), into=pack)
            pack.seek(0)
            self.repository.git("index-pack", "--stdin", "--strict", given=pack)
        upper.flush(self.repository.common / "objects/pack")

    def _range(self, commits: list[str]) -> bytes:
        return joined([*commits, *(f"^{commit}" for commit in self._known)])

    @cached_property
    def _known(self) -> set[str]:
        git = self.repository.git
        refs = git.lines("for-each-ref", "--format=%(objectname)")
        return {*refs, *_stashed(git), *filter(None, [git.head()])}

    def _named(self) -> Iterator[tuple[str, str]]:
        for line in self._git.lines("for-each-ref", "--format=%(objectname) %(refname)"):
            commit, _, ref = line.partition(" ")
            if not ref.startswith(("refs/remotes/", "refs/dispatch/")):
                yield ref.removeprefix("refs/").removeprefix("heads/"), commit
        yield from (("stash", commit) for commit in _stashed(self._git))
        others = [f"worktrees/{name}/HEAD" for name in self._common.below("worktrees").names()]
        for head in map(self._common.below, ["HEAD", *others]):
            if head.own and _COMMIT.fullmatch(text := (head.read() or b"").strip()):
                yield "detached", text.decode()
        if current := self._git.head():
            yield "detached", current
        if self._folder.below("index").own and self._has_only_staged():
            (tree,) = self._git.lines("write-tree", "--missing-ok")
            # Always the same commit for the same index, so that it is known again once landed.
            dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "@0 +0000")
            words = ("commit-tree", tree, *(("-p", current) if current else ()), "-m", "Staged")
            yield "staged", self._git.lines(*words, env=_OWN_IDENTITY | dates)[0]

    def _has_only_staged(self) -> bool:
        """Whether the task staged a version of a file that it then changed again."""
        before = self._git.head() or self._git.lines("mktree")[0]
        fields = self._git.paths("diff-index", "--cached", "--diff-filter=AMT", before)
        objects, files = self._common.below("objects"), dict[str, str]()
        for about, path in zip(fields[::2], fields[1::2], strict=True):
            _, mode, _, blob, _ = about.split()
            if mode.startswith("100") and objects.below(f"{blob[:2]}/{blob[2:]}").own:
                place = self._place(self.repository.root / path)
                if not _is_plain(path) or (content := place.read()) is None:
                    return True
                name = f"staged-{len(files)}"
                files[name] = blob
                (self._copy / name).write_bytes(content)
        hashed = self._git.lines("hash-object", "--stdin-paths", given=joined(files))
        return hashed != list(files.values())

    def _identity(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for role in ("AUTHOR", "COMMITTER"):
            said = self.repository.git.answer("var", f"GIT_{role}_IDENT") or ""
            if match := re.match(r"(.*) <(.*)>", said):
                found |= {f"GIT_{role}_NAME": match[1], f"GIT_{role}_EMAIL": match[2]}
        return _OWN_IDENTITY | found

    @cached_property
    def _git(self) -> Git:
        return Git(self._copy, env={**NO_USER_SETTINGS, "GIT_DIR": str(self._copy)})

    @cached_property
    def _copy(self) -> Path:
        copy, real = Path(tempfile.mkdtemp(dir=self._scratch)), self.repository.common
        (hashing,) = self.repository.git.lines("rev-parse", "--show-object-format")
        settings = "[core]\nrepositoryformatversion = 1\n[extensions]\n"
        settings += f"objectformat = {hashing}\n" * (hashing != "sha1")
        settings += "refstorage = reftable\n" * (real / "reftable").is_dir()
        (copy / "config").write_text(settings, encoding="utf-8")
        (copy / "HEAD").write_bytes(b"ref: refs/heads/unborn\n")
        for name in ("refs", "objects/info"):
            (copy / name).mkdir(parents=True)
        (copy / "objects/info/alternates").write_bytes(joined([str(real / "objects")]))
        for name in _COPIED:
            self._common.below(name).copy(copy / name)
        for name in self._folder.names():
            if name in ("HEAD", "index") or name.startswith("sharedindex."):
                self._folder.below(name).copy(copy / name)
        for name, file in _objects(self._common):
            (copy / "objects" / name).parent.mkdir(exist_ok=True)
            os.link(file, copy / "objects" / name, follow_symlinks=False)
        return copy


def has_objects(folder: Place) -> bool:
    """Whether the task wrote any, without which it has made no commit there."""
    return any(_objects(folder))


def _objects(folder: Place) -> Iterator[tuple[str, str]]:
    objects = folder.below("objects").own
    for group in objects.iterdir() if objects and upper.is_folder(objects) else ():
        for entry in list(os.scandir(group)) if upper.is_folder(group) else ():
            name = f"{group.name}/{entry.name}"
            if _OBJECT.fullmatch(name) and entry.is_file(follow_symlinks=False):
                yield name, entry.path


def _stashed(git: Git) -> list[str]:
    return (git.answer("rev-list", "--walk-reflogs", "refs/stash", "--") or "").split()


def _is_plain(path: str) -> bool:
    """The task wrote its index, so a path there may lead anywhere."""
    return not path.startswith("/") and ".." not in path.split("/")
