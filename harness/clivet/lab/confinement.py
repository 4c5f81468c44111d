"""Keeps a real model inside its lab."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

import clivet
from clivet.builds import Build
from clivet.errors import NotRun
from clivet.lab import folders
from clivet_runtime import sandbox


class Confinement:
    """Only the lab is writable, and the user's real home is hidden."""

    def __init__(self, root: Path, builds: Mapping[str, Build], env: Mapping[str, str]) -> None:
        if reason := sandbox.unavailable(env):
            raise NotRun(f"{reason}; pass --unconfined to let a live model act on this machine")
        self._root, self._env = root, env
        self._programs = [root / "bin", Path(clivet.__file__).parent]
        self._programs += [build.folder or build.executable.parent for build in builds.values()]
        (root / "dispatch").mkdir(mode=0o700)
        (root / "outside").mkdir()
        (root / "outside/here").touch()
        # Each CLI confines itself, whoever starts it. One that is already inside stays in the
        # same sandbox, or its daemon would take it for a sandboxed caller and refuse it children.
        for cli, build in builds.items():
            bare = [str(build.executable)]
            folders.write_script(
                root / "bin" / cli,
                f"[ -e {shlex.quote(str(root / 'outside/here'))} ] && "
                f'exec {shlex.join(self.command(bare))} "$@"\nexec {shlex.join(bare)} "$@"',
            )

    def command(self, argv: Sequence[str]) -> list[str]:
        return sandbox.confine(
            argv,
            cwd=self._root / "work",
            env=self._env,
            writable=[self._root / name for name in ("home", "work", "tmp", "gates", "dispatch")],
            hide=[Path.home(), self._root / "outside"],
            programs=self._programs,
        )
