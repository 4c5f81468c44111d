"""Prompting a stalled session to carry on: the one thing here that is not read-only."""

import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from clivet_runtime import clis
from clivet_runtime.clis.events import LogError
from clivet_runtime.config import Config, find_executable
from clivet_runtime.errors import DispatchError
from clivet_runtime.identity import without_identity
from clivet_runtime.paths import default_home
from clivet_runtime.sessions.homes import Home, home
from clivet_runtime.sessions.liveness import Liveness
from clivet_runtime.sessions.session import Session
from clivet_runtime.system.locks import Lock
from clivet_runtime.text import one_line

TEXT = "This session seems to have stalled. Please carry on, or say what is in the way."
_LOCK_SECONDS = 5


def nudge(
    verdict: Liveness,
    idle_seconds: float,
    homes: Iterable[Home],
    config: Config,
    env: Mapping[str, str],
) -> str | None:
    """Nudge the session if it is stalled, and say what was done.

    A session that no process holds is resumed here, so the call lasts as long as that turn.
    """
    session, signs = verdict.session, verdict.signs
    if verdict.state != "stalled" or session is None or signs is None:
        return None
    # Its process may be out of sight, in a container, and a second writer would fork the log.
    if signs.quiet_seconds < idle_seconds:
        return "not nudged: its log changed within the idle limit"
    # A log given by its path may be a copy, and a CLI would take the folder around it for its home.
    if not any(own.cli == session.cli and own.path.samefile(session.home) for own in homes):
        return f"not nudged: its log is outside the home of {session.cli}"
    if session.head().header.parent:
        return "not nudged: a sub-agent takes messages only from its parent"
    store = clis.get(session.cli).sessions.store
    arguments = store.nudge_arguments(session.id, TEXT, bool(signs.holders))
    if arguments is None:
        return f"not nudged: {session.cli} takes no message from outside while the session is open"
    argv = [find_executable(session.cli, config, env), *arguments]
    ledger = Path(default_home(env), "nudges")
    ledger.mkdir(exist_ok=True)
    entry = ledger / f"{session.cli}-{session.id}"
    with Lock(ledger / "lock", _LOCK_SECONDS):
        if _awaits_answer(session, entry):
            return "not nudged: it has done nothing since the last nudge"
        mark = session.mark()
        entry.write_text(mark, "utf-8")
    try:
        _run(argv, session, without_identity(env))
    except DispatchError:
        if not session.has_turn_since(mark):
            entry.unlink()
        raise
    return "nudged"


def _awaits_answer(session: Session, entry: Path) -> bool:
    with suppress(FileNotFoundError, LogError):
        since = session.since(entry.read_text("utf-8"))
        return not any(event.kind in ("assistant", "tool_call") for event in since)
    return False


def _run(argv: list[str], session: Session, env: Mapping[str, str]) -> None:
    # Claude Code keeps its settings elsewhere once the variable is set, even to the default.
    if session.home != home(session.cli, env).path:
        env = {**env, **clis.get(session.cli).home.pointing_at(session.home)}
    try:
        done = subprocess.run(
            argv,
            cwd=session.head().header.directory,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    except OSError as error:
        raise DispatchError(f"cannot start {session.cli}: {error}") from None
    if done.returncode:
        detail = one_line(done.stdout[-200:])
        raise DispatchError(f"{session.cli} exited with {done.returncode}: {detail}")
