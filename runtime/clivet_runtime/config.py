"""`config.toml` in the data directory, and finding each CLI's executable."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
lazy import tomllib

from clivet_runtime import clis
from clivet_runtime.errors import DispatchError
from clivet_runtime.paths import expand, user_home
from clivet_runtime.system.paths import find_program
lazy from clivet_runtime import sessions

_MAX_BYTES = 1024 * 1024
_USER_PROGRAM_FOLDERS = (".local/bin", ".npm-global/bin", "AppData/Roaming/npm", "bin")


@dataclass(frozen=True)
class AgentConfig:
    path: str | None = None
    model: str | None = None
    home: str | None = None
    command: Sequence[str] = ()
    """Starts an agent that dispatch has no driver of its own for."""


@dataclass(frozen=True)
class SessionsConfig:
    allow_nudge: bool = False
    watch: tuple[str, ...] = ()


@dataclass
class Config:
    concurrency: int = 50
    stall_minutes: float = 10
    approval_timeout_minutes: float = 2
    agents: Mapping[str, AgentConfig] = field(default_factory=dict)
    sessions: SessionsConfig = SessionsConfig()

    def agent(self, name: str) -> AgentConfig:
        return self.agents.get(name, AgentConfig())

    def reload(self, home: str | os.PathLike[str]) -> None:
        """In place, so that all who hold it see the change."""
        vars(self).update(vars(load(home)))


_Rule = tuple[str, Callable[[Any], bool]]
_TEXT: _Rule = ("text in quotes", lambda value: isinstance(value, str) and bool(value.strip()))
_PATH: _Rule = (
    "an absolute path in quotes",
    lambda value: isinstance(value, str) and (value[:1] == "~" or os.path.isabs(value)),
)
_MINUTES: _Rule = (
    "a number above 0",
    lambda value: type(value) in (int, float) and 0 < value < 1e9,
)
_AGENT = {"path": _PATH, "model": _TEXT, "home": _PATH}
_COMMAND: _Rule = (
    'a list of words, such as ["agent", "--acp"], that starts with a name or an absolute path',
    lambda value: (
        isinstance(value, list)
        and all(isinstance(word, str) and "\0" not in word for word in value)
        and bool(value and value[0].strip())
        and (_PATH[1](value[0]) or not os.path.dirname(value[0]))
    ),
)
_SCHEMA: dict[str, Any] = {
    "concurrency": ("a whole number above 0", lambda value: type(value) is int and value > 0),
    "stall_minutes": _MINUTES,
    "approval_timeout_minutes": _MINUTES,
    "sessions": {
        "allow_nudge": ("true or false", lambda value: isinstance(value, bool)),
        "watch": (
            "a list of session ids or names",
            lambda value: isinstance(value, list) and all(map(_TEXT[1], value)),
        ),
    },
}


def load(home: str | os.PathLike[str]) -> Config:
    """The configuration of a data directory. No file means the defaults."""
    path = Path(home, "config.toml")
    if not path.exists():
        return Config()
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise ValueError("it is over the limit of 1 MiB")
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        _check(table, _SCHEMA | {"agents": _agents_schema(table.get("agents"))}, "")
    except UnicodeDecodeError:
        raise DispatchError(f"{path}: it is not UTF-8; save it as that") from None
    except (OSError, ValueError, RecursionError) as error:
        raise DispatchError(f"{path}: {error}") from None
    sessions = table.pop("sessions", {})
    return Config(
        agents={name: AgentConfig(**keys) for name, keys in table.pop("agents", {}).items()},
        sessions=SessionsConfig(**{**sessions, "watch": tuple(sessions.get("watch", ()))}),
        **table,
    )


def _agents_schema(agents: Any) -> dict[str, Any]:
    schema = dict.fromkeys(clis.names(), _AGENT)
    for name, keys in agents.items() if isinstance(agents, dict) else ():
        if name not in schema and isinstance(keys, dict) and "command" in keys:
            if not re.fullmatch(r"[a-z][a-z0-9-]{0,63}", name) or name in ("task", "user"):
                raise ValueError(
                    f"{name!r} cannot name an agent; use lower-case letters, digits and hyphens"
                )
            schema[name] = {"command": _COMMAND, "model": _TEXT}
    return schema


def _check(table: Mapping[str, Any], schema: Mapping[str, Any], prefix: str) -> None:
    for key, value in table.items():
        if (rule := schema.get(key)) is None:
            raise ValueError(f"unknown key {prefix + key!r}; use one of {', '.join(schema)}")
        if isinstance(rule, dict):
            if not isinstance(value, dict):
                raise ValueError(f"{prefix}{key} must be a table, such as [{prefix}{key}]")
            _check(value, rule, f"{prefix}{key}.")
        elif not rule[1](value):
            raise ValueError(f"{prefix}{key} must be {rule[0]}, not {value!r:.80}")


def find_executable(agent: str, config: Config, env: Mapping[str, str]) -> str:
    """Look in the config, `DISPATCH_<AGENT>_PATH`, PATH, the usual folders and the CLI's home.

    Last comes the newest copy that a desktop app has.
    A path that is set but wrong is an error, so that another build never runs in its place.
    """
    cli = clis.get(agent)
    if command := config.agent(agent).command:
        if found := find_program(expand(command[0], env), env):
            return found
        raise DispatchError(
            f"{command[0]} was not found; install it, or mend `command` under [agents.{agent}]"
        )
    variable = f"DISPATCH_{agent.upper()}_PATH"
    setting = f"`path` under [agents.{agent}] in config.toml"
    for source, chosen in ((setting, config.agent(agent).path), (variable, env.get(variable))):
        if chosen:
            path = expand(chosen, env)
            if os.path.isabs(path) and (found := find_program(path, env)):
                return found
            raise DispatchError(f"{source} is {chosen}, which is not a program's absolute path")
    if found := find_program(agent, env):
        return found
    own = sessions.home(agent, env).path
    folders = [Path(user_home(env), folder) for folder in _USER_PROGRAM_FOLDERS]
    search = os.pathsep.join(map(str, [*folders, own / "bin", own / "local"]))
    if found := find_program(agent, {**env, "PATH": search}):
        return found
    bundled = (find_program(agent, {**env, "PATH": str(f)}) for f in cli.bundle_folders(env))
    if found := max(filter(None, bundled), key=os.path.getmtime, default=None):
        return found
    raise DispatchError(f"{agent} is not on PATH; install it, or set {setting}")
