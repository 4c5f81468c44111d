"""A CLI's home folder, and the sessions in it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from clivet_runtime.sessions.session import Session
from clivet_runtime.sessions.store import store_of


@dataclass(frozen=True)
class Home:
    """Where one CLI keeps its sessions."""

    cli: str
    path: Path

    def find(self, session_id: str) -> Session | None:
        """The session with exactly this id, or None while it has no log."""
        log = store_of(self.cli).locate(self.path, session_id)
        return Session(self.cli, session_id, self.path, log) if log else None

    def sessions(self) -> list[Session]:
        """Every session with a log, native sub-agents included, newest first."""
        entries = sorted(store_of(self.cli).scan(self.path), reverse=True)
        return [Session(self.cli, id, self.path, Path(log)) for _, id, log, _ in entries if log]


def home(cli: str, env: Mapping[str, str]) -> Home:
    """The home that the CLI would use if started with `env`. It need not exist yet."""
    store = store_of(cli)
    user = env.get("HOME") or env.get("USERPROFILE") or ""
    return Home(cli, Path(env.get(store.HOME_VARIABLE) or Path(user, store.HOME_FOLDER)))


def find(cli: str, session_id: str, env: Mapping[str, str]) -> Session | None:
    """The session that a CLI started with `env` keeps under this id, or None while it has no log."""
    return home(cli, env).find(session_id)
