"""What a task's native session log says that the daemon did not see. All of it blocks on disk."""

import itertools
import logging
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path

from clivet_runtime import clis
from clivet_runtime.clis.signals import Signal, TurnEnded
from clivet_runtime.daemon.records import Task
from clivet_runtime.errors import DispatchError
lazy from clivet_runtime import sessions
lazy from clivet_runtime.agents.turns import Turns
lazy from clivet_runtime.sessions import Event, Home, Session
lazy from clivet_runtime.sessions.catalogue import Catalogue

log = logging.getLogger(__name__)


def home(task: Task, env: Mapping[str, str]) -> str | None:
    """Where the CLI keeps the log. A sandboxed task's is in a layer that nobody else writes to."""
    if not clis.get(task.agent).has_logs:
        return None
    _ = clis.get(task.agent).sessions, Session  # Imports them, so that the turn need not wait.
    return None if task.sandbox else str(sessions.home(task.agent, env).path)


def resolve(agent: str, word: str, env: Mapping[str, str]) -> str:
    """The id of the session in the CLI's own home that `dispatch sessions read` would take."""
    if not clis.get(agent).has_logs:
        return word
    own = sessions.home(agent, env)
    session = Catalogue([own]).resolve(word)
    if session.cli != agent or own.find(session.id) is None:
        raise DispatchError(f"{word} is not a session in {own.path}, so {agent} cannot open it")
    return session.id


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


def unseen_results(task: Task, seen: int, forked: bool) -> list[TurnEnded]:
    """The turns that completed with an answer, after the first `seen` that did.

    One with no answer cannot be counted: a log may show none of it, or call it a success.
    """
    unseen: list[TurnEnded] = []
    answers = itertools.count(1)

    def note(signal: Signal) -> None:
        match signal:
            case TurnEnded("completed", text) if text and next(answers) > seen:
                unseen.append(signal)

    try:
        if session := _session(task):
            # A fork's log may start with the turns that it copied, under their own times.
            born = datetime.fromtimestamp(task.created, UTC)
            own = itertools.dropwhile(lambda event: _before(event, born), session.stream())
            _replay(own if forked else session.stream(), Turns(note, read_only=False))
    except (OSError, DispatchError) as error:
        log.warning("cannot read the session of %s: %s", task.id, error)
    return unseen


def _before(event: Event, moment: datetime) -> bool:
    return event.time is None or datetime.fromisoformat(event.time) < moment


def _replay(events: Iterable[Event], turns: Turns) -> None:
    """As a driver would have heard it, so that the answers come out the same."""
    for _, turn in itertools.groupby(events, lambda event: event.turn):
        turns.start()
        for event in turn:
            if event.kind == "assistant":
                turns.say(event.text, event.part)
            elif event.kind == "tool_call":
                turns.start_tool("", "", "")
            elif event.kind == "turn_end":
                turns.end(event.status or "aborted")
        turns.end("aborted")


def _session(task: Task) -> Session | None:
    if not (task.log_home and task.session):
        return None
    return Home(task.agent, Path(task.log_home)).find(task.session)
