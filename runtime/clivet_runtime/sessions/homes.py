"""A CLI's home folder, and the sessions in it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from clivet_runtime import clis
from clivet_runtime.sessions.rows import session_at
lazy from clivet_runtime.clis.events import LogError
lazy from clivet_runtime.clis.logs import Goal
lazy from clivet_runtime.sessions.session import Session

_ID = re.compile(r"\w[\w.-]{0,127}", re.ASCII)


@dataclass(frozen=True)
class Home:
    """Where one CLI keeps its sessions."""

    cli: str
    path: Path

    def find(self, session_id: str) -> Session | None:
        """The session with exactly this id, or None while it has no log."""
        log = _ID.fullmatch(session_id) and clis.get(self.cli).sessions.store.locate(
            self.path, session_id
        )
        return session_at(self.cli, session_id, self.path, log) if log else None

    def sessions(self) -> list[Session]:
        """Every session with a log, native sub-agents included, newest first."""
        entries = sorted(clis.get(self.cli).sessions.store.scan(self.path), reverse=True)
        return [session_at(self.cli, id, self.path, Path(log)) for _, id, log in entries if log]

    def goals(self) -> list[Goal]:
        """The goals that the CLI has recorded, newest first. Most CLIs have no such thing."""
        plans = clis.get(self.cli).plans
        return plans.goals(self.path) if plans else []

    def automations(self) -> list[str]:
        """The ids of the sessions that the CLI wakes on a schedule."""
        plans = clis.get(self.cli).plans
        return plans.automations(self.path) if plans else []


def home(cli: str, env: Mapping[str, str]) -> Home:
    """The home that the CLI would use if started with `env`. It need not exist yet."""
    return Home(cli, _candidates(cli, env, None)[0])


def existing_home(cli: str, env: Mapping[str, str], configured: str | None = None) -> Home:
    """The first that exists of `configured`, the CLI's home variable and its default home."""
    candidates = _candidates(cli, env, configured)
    for path in candidates:
        if path.is_dir():
            return Home(cli, path)
    raise LogError(
        f"{cli} has no home at {' or '.join(map(str, candidates))};"
        f" set {clis.get(cli).home.variable}, or `home` under [agents.{cli}] in config.toml"
    )


def find(cli: str, session_id: str, env: Mapping[str, str]) -> Session | None:
    """The session that a CLI started with `env` keeps under this id. None while it has no log."""
    return home(cli, env).find(session_id)


def _candidates(cli: str, env: Mapping[str, str], configured: str | None) -> list[Path]:
    given = [Path(configured)] if configured and configured.strip() else []
    return [*given, *clis.get(cli).home.places(env)]
