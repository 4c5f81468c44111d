"""All that a task has done to its project and the repositories there, and what landing it takes."""

import json
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from clivet_runtime.errors import DispatchError
from clivet_runtime.sandbox import upper
from clivet_runtime.sandbox.baseline import Baseline, Seen
from clivet_runtime.sandbox.changes import Change, Changes, Choices
from clivet_runtime.sandbox.comparison import Comparison
from clivet_runtime.sandbox.git import GitError, Repository
from clivet_runtime.sandbox.history import History, has_objects
from clivet_runtime.sandbox.ignores import Ignores
from clivet_runtime.sandbox.landing import Landing, Step, identity
from clivet_runtime.sandbox.patch import patch
from clivet_runtime.sandbox.plan import Layer
from clivet_runtime.sandbox.upper import Place

STARTING_COMMIT = "start/commit.json"
"""HEAD at the first start since the last landing."""
SHOWN = 10


def baseline_of(
    store: Path, project: Path, record: Mapping[str, Any], repository: Repository | None
) -> Baseline:
    files = {path: Seen(*entry) for path, entry in record["files"].items()}
    return Baseline(project, files, store / "contents", repository)


class Work:
    """Lasts as long as `stack`, which ends its processes and deletes its scratch files."""

    def __init__(
        self,
        store: Path,
        layers: list[Layer],
        layout: Mapping[str, str],
        record: Mapping[str, Any],
        stack: ExitStack,
    ) -> None:
        self._store, self._layer, self._project = store, layers[0], layers[0].path
        self._task, self._home = store.parent.name, Path(layout["home"])
        self._place = place = partial(Place.of, layers)
        self._scratch = scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=store)))
        self._main = Repository.around(self._project)
        self._baseline = baseline_of(store, self._project, record, self._main)
        self._spared = set(record["spared"])
        self._private = [Path(path) for path in (layout["state"], *record.get("private", ()))]
        self._history = cache(lambda each: History(each, place, scratch, self._task))
        self._ignores = cache(lambda each: Ignores(each, place, self._indexed, scratch, stack))
        self._owner = cache(self._find_owner)
        self._read: list[History] = []
        self._outside: Comparison | None = None

    def changes(self, choices: Choices) -> Changes:
        return self._compare(choices).found

    def patch(self, choices: Choices) -> tuple[Changes, bytes]:
        compared = self._compare(choices)
        root = self._main.root if self._main else self._project
        return compared.found, patch(compared, self._project.relative_to(root))

    def to_land(self, choices: Choices) -> tuple[Changes, Landing]:
        compared = self._compare(choices)
        found = compared.found
        if found.conflicts:
            raise DispatchError(self._refusal(found))
        steps = [_step(compared, change) for change in found.changes]
        forgotten = {found.layer: [*found.spared, *found.ignored]}
        if not (found.elsewhere or found.held):
            forgotten |= self._git_folders()
        refs = self._send(found, {})
        return found, Landing(project=found.project, steps=steps, refs=refs, forgotten=forgotten)

    def to_branch(self, name: str, choices: Choices) -> tuple[Changes, Landing]:
        """The user's files, index and HEAD stay as they are."""
        if (main := self._main) is None:
            raise DispatchError(f"{self._project} is in no git repository, so it has no branches")
        if main.git.answer("check-ref-format", "--branch", name) != name:
            raise DispatchError(f"{name!r} is not a valid name for a branch")
        ref = f"refs/heads/{name}"
        if main.git.answer("show-ref", "--verify", ref) or ref == main.git.answer(
            "symbolic-ref", "HEAD"
        ):
            raise DispatchError(f"nothing was landed, because the branch {name} exists already")
        compared = self._compare(choices)
        found, written, covered, forgotten = compared.found, {}, set[str](), {}
        if not found.has_work:
            raise DispatchError(f"{self._task} has no changes to put on a branch")
        for part in filter(None, (compared, self._outside)):
            top = Path(part.found.project)
            prefix = top.relative_to(main.root)
            # A branch of this repository cannot hold what lies in a submodule.
            nested = {
                path
                for path in (*part.written, *part.covered)
                if self._owner((top / path).parent) != main
            }
            own = [str(prefix / path) for path in part.written if path not in nested]
            written[self._as_root(part.found.layer, prefix, own)] = own
            covered |= {str(prefix / path) for path in part.covered - nested}
            forgotten[part.found.layer] = [*part.found.spared, *part.found.ignored, *nested]
            found.held |= {
                os.path.relpath(top / change.path, self._project): str(part.source(change))
                for change in part.found.changes
                if change.path in nested
            }
        start = json.loads(upper.read(self._store / STARTING_COMMIT) or b"null")
        message = f"Uncommitted work of task {self._task}"
        commit = self._history(main).commit(start, written, covered, message)
        head = self._history(main).head(start)
        own_tips = [tip for tip in found.commits if tip.repository == str(main.root)]
        branches = [tip.commit for tip in own_tips if tip.is_branch]
        if commit == head and len(branches) == 1:  # It may have left the branch that has its work.
            commit = head = branches[0]
        found.commits = [tip for tip in found.commits if tip.commit != head]
        found.changes = [
            replace(each, conflict=False, markers=False, aside=None)
            for each in found.changes
            if each.path not in found.held
        ]
        found.elsewhere = []
        if not found.held:
            forgotten |= self._git_folders()
        refs = self._send(found, {ref: commit})
        return found, Landing(project=found.project, steps=[], refs=refs, forgotten=forgotten)

    def to_discard(self) -> Landing:
        forgotten = {str(self._layer.upper): sorted(self._spared)}
        if main := self._main:
            for top in (main.root, main.common):
                if (own := self._place(top).own) and not top.is_relative_to(self._project):
                    forgotten[str(own)] = sorted(self._private_below(top))
        forgotten[str((self._store / STARTING_COMMIT).parent)] = []
        return Landing(project=str(self._project), steps=[], refs={}, forgotten=forgotten)

    def _compare(self, choices: Choices) -> Comparison:
        found = Changes(str(self._project), str(self._layer.upper))
        is_ignored = (lambda *_: False) if choices.ignored else self._is_ignored
        compared = Comparison(
            found, self._spared, self._baseline, is_ignored, choices, self._scratch
        ).run()
        spared = [self._project / path for path in found.spared]
        if outside := self._compare_outside():
            top = Path(outside.found.project)
            paths = (top / change.path for change in outside.found.changes)
            found.elsewhere = [os.path.relpath(path, self._project) for path in paths]
            spared += [top / path for path in outside.found.spared]
        self._add_commits(found, [path for path in spared if path.name == ".git"])
        return compared

    def _compare_outside(self) -> Comparison | None:
        """The rest of the repository, which the home's layer holds."""
        main = self._main
        if main is None or main.root == self._project or not (own := self._place(main.root).own):
            return None
        is_home = self._home.is_relative_to(main.root)

        def is_ignored(path: Path, is_folder: bool) -> bool:
            # In a repository of dotfiles, every program's cache would count as work.
            untracked = is_home and not self._ignores(main).tracks(path)
            return untracked or self._is_ignored(path, is_folder)

        self._outside = Comparison(
            Changes(str(main.root), str(own)),
            self._private_below(main.root),
            Baseline(main.root, {}, self._baseline.contents, None),
            is_ignored,
            Choices(),
            Path(tempfile.mkdtemp(dir=self._scratch)),
            knows_start=False,
        ).run()
        return self._outside

    def _private_below(self, top: Path) -> set[str]:
        paths = (self._project, *self._private)
        return {str(path.relative_to(top)) for path in paths if top in path.parents}

    def _add_commits(self, found: Changes, folders: list[Path]) -> None:
        known = {self._main.common: self._main} if self._main else {}
        for folder in dict.fromkeys(each for top in (*known, *folders) for each in self._in(top)):
            place = self._place(folder)
            if not place.own:
                continue
            repository = known.get(folder) or _repository_of(folder)
            try:
                if repository is None:
                    raise GitError("only the task has this repository")
                history = self._history(repository)
                found.commits += history.tips
                self._read.append(history)
                for tree in history.worktrees():
                    if not tree.is_relative_to(self._project):
                        found.held[os.path.relpath(tree, self._project)] = str(
                            self._place(tree).own
                        )
            except GitError:
                if has_objects(place):
                    found.held[os.path.relpath(folder, self._project)] = str(place.own)

    def _in(self, folder: Path) -> Iterator[Path]:
        """A `.git`, and those of its submodules that the task has written to."""
        yield folder
        modules = self._place(folder / "modules").own
        for inner, names, _ in os.walk(modules) if modules and upper.is_folder(modules) else ():
            if "objects" in names:
                names[:] = ["modules"] * ("modules" in names)
                yield folder / "modules" / os.path.relpath(inner, modules)

    def _git_folders(self) -> dict[str, list[str]]:
        """Once their commits have landed, the task is to see the user's HEAD and index again."""
        owns = (self._place(history.repository.common).own for history in self._read)
        folders = (*filter(None, owns), (self._store / STARTING_COMMIT).parent)
        return {str(folder): [] for folder in folders}

    def _send(self, found: Changes, branch: dict[str, str]) -> dict[str, dict[str, str]]:
        refs = {}
        main = [self._history(self._main)] if self._main else []
        for history in dict.fromkeys([*self._read, *main]):
            root = str(history.repository.root)
            made = {tip.ref: tip.commit for tip in found.commits if tip.repository == root}
            if made := made | (branch if history in main else {}):
                history.send(list(made.values()))
                refs[root] = made
        return refs

    def _as_root(self, layer: str, prefix: Path, paths: list[str]) -> Path:
        """A tree with only these of the layer's files, at their places in the repository."""
        root = Path(tempfile.mkdtemp(dir=self._scratch))
        for path in paths:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            os.link(Path(layer, Path(path).relative_to(prefix)), root / path, follow_symlinks=False)
        return root

    def _is_ignored(self, path: Path, is_folder: bool) -> bool:
        owner = self._owner(path.parent)
        return owner is not None and self._ignores(owner).covers(path, is_folder)

    def _find_owner(self, folder: Path) -> Repository | None:
        """The innermost of the user's repositories that holds the folder."""
        if folder == (self._main.root if self._main else self._project):
            return self._main
        is_root = os.path.lexists(folder / ".git") and folder == folder.resolve()
        if is_root and (nested := Repository.around(folder)) and nested.root == folder:
            return nested
        return self._owner(folder.parent)

    def _indexed(self, repository: Repository) -> list[str]:
        try:
            return self._history(repository).indexed()
        except GitError:
            return []  # The task has broken its index.

    def _refusal(self, found: Changes) -> str:
        conflicts = [change for change in found.changes if change.conflict]
        names = ", ".join(repr(change.path) for change in conflicts[:SHOWN])
        more = f" and {len(conflicts) - SHOWN} more" if len(conflicts) > SHOWN else ""
        ways = ["--markers writes both versions of the lines that clash, for you to resolve"]
        ways *= any(change.markers for change in conflicts)
        ways += ["--branch NAME commits the task's work, for git to merge"] * bool(self._main)
        ways += [f"--keep PATH leaves a path as you have merged it by hand from {found.layer}"]
        return (
            f"nothing was landed, because these also changed outside the sandbox: {names}{more}."
            f" To lose neither side, land again with an option: {'; '.join(ways)}"
        )


def _repository_of(folder: Path) -> Repository | None:
    """The user's repository whose git folder this is."""
    if not upper.is_folder(folder) or folder != folder.resolve():
        return None
    found = Repository.around(folder.parent) if folder.name == ".git" else Repository.of(folder)
    return found if found and found.common == folder else None


def _step(compared: Comparison, change: Change) -> Step:
    now, stays = compared.before.get(change.path), change.action != "deleted"
    return Step(
        change.path,
        old=identity(now) if now else None,
        old_mode=now.st_mode if now else 0,
        source=str(compared.source(change)) if stays and change.kind != "folder" else None,
        mode=change.mode if stays else None,
        aside=change.aside,
    )
