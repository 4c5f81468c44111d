"""One task's sandbox, which outlives the task's processes."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from clivet_runtime import clis, sessions
from clivet_runtime.clis.cli import SandboxFiles
from clivet_runtime.errors import DispatchError
from clivet_runtime.sandbox import command, landing, plan, settings, upper
from clivet_runtime.sandbox.changes import DEFAULTS, Changes, Choices
from clivet_runtime.sandbox.git import GitError, Repository
from clivet_runtime.sandbox.work import STARTING_COMMIT, Work, baseline_of
from clivet_runtime.sessions.homes import Home
from clivet_runtime.system.removal import remove


class Sandbox:
    """Everything is kept in `store`, a private folder. Every method blocks on the disk."""

    def __init__(self, store: Path) -> None:
        self.store = store.resolve()
        self._held: list[int] = []

    @classmethod
    def of_task(cls, dispatch_home: Path, task: str) -> Sandbox:
        return cls(dispatch_home / "tasks" / task / "sandbox")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep a start or a landing from beginning."""
        if self._held:
            yield
            return
        self.store.mkdir(mode=0o700, parents=True, exist_ok=True)
        with landing.lock(self.store) as descriptor:
            self._held = [descriptor]
            try:
                yield
            finally:
                self._held = []

    def prepare(
        self,
        cli: str,
        argv: Sequence[str],
        *,
        cwd: Path,
        env: Mapping[str, str],
        hide: Sequence[Path] = (),
        readable: Sequence[Path] = (),
    ) -> list[str]:
        """Get ready for a cold start, and return the command to run in place of `argv`.

        `hide` adds masks. `readable` names sockets, FIFOs and folders that the task must reach as
        they really are, even below a mask.
        """
        if reason := command.unavailable(env):
            raise DispatchError(reason)
        if not env.get("HOME"):
            raise DispatchError("the sandbox cannot be built: HOME is not set")
        with _explained("the sandbox cannot be built"), self.locked():
            self.recover()
            project, home, state = cwd.resolve(), Path(env["HOME"]).resolve(), _folder_of(cli, env)
            layers = plan.layers(self.store, project, home, state)
            masks = [self.store, *hide, *(home / name for name in plan.SECRETS)]
            masks += _sign_ins(env)
            masks = [Path(os.path.realpath(path)) for path in masks]
            if project in masks:
                raise DispatchError(f"the sandbox masks {project}, so it cannot be the project")
            self._fix({"cli": cli, "project": str(project), "home": str(home), "state": str(state)})
            for layer in layers:
                upper.make(layer)
            self._record(layers[0], [*masks, *_own_files(home, env)])
            self._configure(cli, state)
            used = (path for pattern in _files_of(cli).fresh for path in state.glob(pattern))
            masks += [path for path in used if path not in project.parents]
            laid_out = command.lay_out(argv, env, overlays=layers, readable=readable, masks=masks)
            for point, _ in laid_out.mounts:
                # bubblewrap would follow a link that the task left on the way to a mount point.
                if around := plan.holder(layers, point.parent):
                    upper.locate(around, point / "_" if point.is_dir() else point)
            return command.wrap(argv, laid_out, cwd, env)

    def kept(self, path: Path) -> Path:
        """Where the task's own version of a file is, seen from outside."""
        layer = plan.holder(self._layers(), path)
        assert layer is not None, f"{path} is not copy-on-write"
        return upper.locate(layer, path)

    def sessions(self) -> Home | None:
        """The CLI's home folder in the layer that receives its log. None before the first start."""
        layout = self._load("layout")
        if layout is None:
            return None
        return Home(layout["cli"], self.kept(Path(layout["state"], "_")).parent)

    def log_environment(self, env: Mapping[str, str]) -> dict[str, str]:
        """`env` as `clivet_runtime.sessions` needs it to find the task's log. Not for the CLI."""
        if home := self.sessions():
            return {**env, **clis.get(home.cli).home.pointing_at(home.path)}
        return dict(env)

    def changes(self, choices: Choices = DEFAULTS) -> Changes:
        """How the project would change if the task landed now."""
        with self._work("the task's changes cannot be read") as work:
            return work.changes(choices) if work else Changes(project="", layer="")

    def patch(self, choices: Choices = DEFAULTS) -> tuple[Changes, bytes]:
        """The changes, and the same in the form that `git apply` takes."""
        with self._work("the task's changes cannot be read") as work:
            return work.patch(choices) if work else (Changes(project="", layer=""), b"")

    def land(self, choices: Choices = DEFAULTS, branch: str | None = None) -> Changes:
        """Apply the changes, or commit them to a new branch. The task must have no process."""
        with (
            self.locked(),
            landing.alone(self.store) as turn,
            self._work("nothing was landed") as work,
        ):
            if work is None:
                return Changes(project="", layer="")
            found, steps = (
                work.to_land(choices) if branch is None else work.to_branch(branch, choices)
            )
            landing.carry_out(self.store, steps, [turn, *self._held])
            return found

    def discard(self) -> None:
        """Throw away all that the task did to the project and its repository."""
        with self.locked(), self._work("nothing was discarded") as work:
            if work:
                landing.carry_out(self.store, work.to_discard(), self._held)

    def recover(self) -> None:
        """Settle a landing that a power cut or a kill has interrupted."""
        if (self.store / landing.JOURNAL).exists():
            with _explained("an interrupted landing cannot be settled"), self.locked():
                landing.settle(self.store)

    def remove(self) -> None:
        remove(self.store)

    def _fix(self, layout: dict[str, str]) -> None:
        """The first start decides, since a layer's files mean nothing on another folder."""
        first = self._load("layout") or layout
        if moved := [
            f"{first[key]}, not {now}" for key, now in layout.items() if first[key] != now
        ]:
            raise DispatchError(f"the sandbox cannot be built: it was made for {moved[0]}")
        if first is layout:
            self._save("layout", layout)

    def _layers(self) -> list[plan.Layer]:
        layout = self._load("layout")
        return plan.layers(self.store, *(Path(layout[key]) for key in ("project", "home", "state")))

    @contextmanager
    def _work(self, failure: str) -> Iterator[Work | None]:
        """None before the first start."""
        self.recover()
        with _explained(failure), ExitStack() as stack:
            record = self._load("baseline")
            yield record and Work(self.store, self._layers(), self._load("layout"), record, stack)

    def _record(self, project: plan.Layer, never_landed: list[Path]) -> None:
        record = self._load("baseline") or {"spared": [], "files": {}}
        repository = Repository.around(project.path)
        inside = [*never_landed, *([repository.common] if repository else [])]
        inside = [path for path in inside if project.path in path.parents and path.name != ".git"]
        spared = {*record["spared"], *(str(path.relative_to(project.path)) for path in inside)}
        earlier = baseline_of(self.store, project.path, record, repository)
        record["files"] = earlier.retake(str(project.upper), spared)
        record["spared"], record["private"] = sorted(spared), list(map(str, never_landed))
        self._save("baseline", record)
        if repository and not (self.store / STARTING_COMMIT).exists():
            upper.save(self.store / STARTING_COMMIT, repository.git.head())

    def _configure(self, cli: str, folder: Path) -> None:
        state = _files_of(cli)
        name, own = state.settings, self.kept(folder / state.settings)
        shared = _read(folder / name) or {}
        given = self.store / name
        try:
            local = settings.parse(name, upper.read(own))
        except ValueError:
            local = {}  # The task broke its own copy; the shared settings make a new one.
        merged = settings.refreshed(local, _read(given) or {}, shared)
        upper.write_private(own, settings.render(name, merged))
        upper.write_private(given, settings.render(name, shared))

        # A refresh token works once, so a task that used it would sign the user out.
        for name in state.sign_ins:
            own = self.kept(folder / name)
            remove(own)
            if sign_in := _read(folder / name):
                lent = settings.blanked(sign_in, state.refresh_token)
                upper.write_private(own, settings.render(name, lent))

    def _load(self, name: str) -> Any:
        path = self.store / f"{name}.json"
        return json.loads(path.read_bytes()) if path.exists() else None

    def _save(self, name: str, value: object) -> None:
        upper.save(self.store / f"{name}.json", value)


def homes(dispatch_home: Path) -> list[Home]:
    """Where the sandboxed tasks keep their sessions."""
    found = []
    for store in dispatch_home.glob("tasks/*/sandbox"):
        with suppress(DispatchError):  # The task has removed its CLI's folder.
            found.append(Sandbox(store).sessions())
    return list(filter(None, found))


def _sign_ins(env: Mapping[str, str]) -> list[Path]:
    """Each CLI's, both where `env` puts them and where they are by default."""
    places = (env, {"HOME": env["HOME"]})
    folders = {(cli, _folder_of(cli, place)) for cli in _sandboxed() for place in places}
    return [folder / name for cli, folder in folders for name in _files_of(cli).sign_ins]


def _own_files(home: Path, env: Mapping[str, str]) -> Iterator[Path]:
    """What the CLIs keep for themselves. Landing it would change the user's settings."""
    for cli in _sandboxed():
        folder, state = _folder_of(cli, env), _files_of(cli)
        yield from (folder, *(folder / name for name in (state.settings, *state.sign_ins)))
        yield from ((home / name).resolve() for name in state.beside)


def _read(path: Path) -> dict[str, Any] | None:
    try:
        return settings.parse(path.name, path.read_bytes())
    except FileNotFoundError:
        return None
    except ValueError as error:
        raise DispatchError(f"the sandbox cannot be built: {path} is not valid: {error}") from None


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except (OSError, GitError, json.JSONDecodeError) as error:
        raise DispatchError(f"{what}: {error}") from None


def _sandboxed() -> list[str]:
    return [cli.name for cli in clis.every() if cli.sandbox]


def _files_of(cli: str) -> SandboxFiles:
    if files := clis.get(cli).sandbox:
        return files
    raise DispatchError(f"{cli} cannot run in the sandbox, which does not know its files")


def _folder_of(cli: str, env: Mapping[str, str]) -> Path:
    return sessions.home(cli, env).path.resolve()
