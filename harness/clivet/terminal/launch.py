"""A cold start: settings, the ready gate and the sandbox, and then the process."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clivet.errors import ClivetError, NotRun
from clivet.lab import Lab, settings
from clivet.terminal.console import Console
from clivet.terminal.interface import Opening, interface
from clivet.terminal.ready import ReadyGate
from clivet_runtime import sessions
from clivet_runtime.errors import DispatchError
from clivet_runtime.paths import default_home
from clivet_runtime.sandbox import Sandbox, unavailable


@dataclass(frozen=True)
class Launched:
    console: Console
    unarmed: str | None
    """Why the ready gate is not armed, if it is not."""


class Launcher:
    def __init__(self, lab: Lab, cli: str, env: Mapping[str, str], sandbox: bool) -> None:
        self.lab, self.cli, self.env = lab, cli, dict(env)
        self.gate = ReadyGate(lab.home / ".clivet")
        self.sandbox = None
        if sandbox:
            if reason := unavailable(env):
                raise NotRun(reason)
            # Kept as a task's would be, so that `dispatch sessions` finds its log.
            name = f"terminal-{secrets.token_hex(4)}"
            self.sandbox = Sandbox.of_task(Path(default_home(env)), name)

    @property
    def log_env(self) -> Mapping[str, str]:
        return self.sandbox.log_environment(self.env) if self.sandbox else self.env

    def launch(self, opening: Opening) -> Launched:
        style, env = interface(self.cli), self.env
        for name, defaults in style.defaults(opening).items():
            self._default(name, defaults)
        if style.hook_file:
            hooks = sessions.home(self.cli, env).path / style.hook_file
            self.gate.install(hooks)
            env = self.gate.open() | env
        argv = [str(self.lab.executable(self.cli)), *style.arguments(opening)]
        if self.sandbox:
            argv = self._sandboxed(self.sandbox, argv[1:], opening.cwd, env)
        unarmed: str | None = f"{self.cli} has no hook that fires at start-up"
        if style.hook_file:
            if self.sandbox and (own := self.sandbox.kept(hooks.resolve())).exists():
                hooks = own
            unarmed = self.gate.preflight(hooks, env)
        console = Console(argv, opening.cwd, env)
        self.lab.adopt(console.pid)
        return Launched(console, unarmed)

    def _default(self, name: str, defaults: Mapping[str, Any]) -> None:
        path = self.lab.path(name)
        chosen = settings.parse(path, path.read_bytes()) if path.exists() else {}
        if missing := _without(defaults, chosen):
            self.lab.write(name, missing)

    def _sandboxed(
        self, box: Sandbox, arguments: list[str], cwd: Path, env: Mapping[str, str]
    ) -> list[str]:
        lab, data = self.lab, Path(default_home(env))
        reachable = (lab.root / "gates", lab.root / "bin", data / "run")
        try:
            return box.prepare(
                self.cli,
                [str(lab.builds[self.cli].executable), *arguments],
                cwd=cwd,
                env=env,
                hide=[data, Path.home()] if lab.live else [data],
                readable=[path for path in reachable if path.exists()],
            )
        except DispatchError as error:
            raise ClivetError(str(error)) from None


def _without(defaults: Mapping[str, Any], chosen: Mapping[str, Any]) -> dict[str, Any]:
    missing = {}
    for key, value in defaults.items():
        if key not in chosen:
            missing[key] = value
        elif isinstance(value, Mapping) and (rest := _without(value, chosen[key])):
            missing[key] = rest
    return missing
