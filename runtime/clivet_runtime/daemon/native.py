"""What a task's native session log says that the daemon did not see. All of it blocks on disk."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from clivet_runtime.agents.signals import TurnEnded
from clivet_runtime.daemon.records import Task
from clivet_runtime.errors import DispatchError

if TYPE_CHECKING:
    from clivet_runtime.sessions import Session

log = logging.getLogger(__name__)


def home(task: Task, env: Mapping[str, str]) -> str | None:
    """Where the CLI keeps the log. A sandboxed task's is in a layer that nobody else writes to."""
    from clivet_runtime import sessions

    return None if task.sandbox else str(sessions.home(task.agent, env).path)


def mark(task: Task) -> str | None:
    """Stands for the log as dispatch leaves it."""
    try:
        session = _session(task)
        return session.mark() if session else None
    except (OSError, DispatchError) as error:
        log.warning("cannot read the session of %s: %s", task.id, error)
        return None


def takeover(task: Task) -> str | None:
    """Why the session is no longer ours, if it is not."""
    if session := _session(task):
        if holders := session.holders():
            return f"process {holders[0]} has its session open"
        if task.mark is not None and session.has_turn_since(task.mark):
            return "someone else has added a turn to its session"
    return None


def is_blank(task: Task) -> bool:
    """Whether no first message is known to be in the log. A CLI cannot resume such a session."""
    session = _session(task)
    return not (session and any(event.kind == "user" for event in session.stream()))


def unseen_results(task: Task, seen: int) -> list[TurnEnded]:
    """The turns that completed after the first `seen` that did."""
    unseen, text = [], ""
    try:
        session = _session(task)
        for event in session.stream() if session else ():
            if event.kind == "turn_end" and event.status == "completed" and (seen := seen - 1) < 0:
                unseen.append(TurnEnded("completed", text, None, None))
            text = event.text if event.kind == "assistant" else ""
    except (OSError, DispatchError) as error:
        log.warning("cannot read the session of %s: %s", task.id, error)
    return unseen


def _session(task: Task) -> "Session | None":
    if not (task.log_home and task.session):
        return None
    from clivet_runtime.sessions import Home

    return Home(task.agent, Path(task.log_home)).find(task.session)
