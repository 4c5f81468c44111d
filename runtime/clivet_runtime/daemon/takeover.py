"""Whether someone else has taken a task's native session. Both functions block on the disk."""

import logging
from collections.abc import Mapping
from typing import TYPE_CHECKING

from clivet_runtime.daemon.records import Task
from clivet_runtime.errors import DispatchError

if TYPE_CHECKING:
    from clivet_runtime.sessions import Session

log = logging.getLogger(__name__)


def mark(task: Task, env: Mapping[str, str]) -> str | None:
    """Stands for the session's log as dispatch leaves it."""
    try:
        session = _session(task, env)
        return session.mark() if session else None
    except (OSError, DispatchError) as error:
        log.warning("cannot read the session of %s: %s", task.id, error)
        return None


def cause(task: Task, env: Mapping[str, str]) -> str | None:
    """Why the session is no longer ours, if it is not."""
    if session := _session(task, env):
        if holders := session.holders():
            return f"process {holders[0]} has its session open"
        if task.mark is not None and session.has_turn_since(task.mark):
            return "someone else has added a turn to its session"
    return None


def _session(task: Task, env: Mapping[str, str]) -> "Session | None":
    # A sandboxed task's session exists only in its own layer, where nobody else can open it.
    if task.sandbox or not task.session:
        return None
    from clivet_runtime import sessions

    return sessions.find(task.agent, task.session, env)
