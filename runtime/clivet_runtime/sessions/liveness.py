"""Whether a session is getting on with its work, judged by its log and by who holds it."""

import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Literal

from clivet_runtime.clis.events import LogError
from clivet_runtime.sessions.catalogue import Catalogue
from clivet_runtime.sessions.session import Session

State = Literal["working", "stalled", "idle", "blocked", "paused", "automation", "unknown"]
DEFAULT_IDLE_SECONDS = 600

_HALTED: dict[str | None, State] = {
    "paused": "paused",
    "blocked": "blocked",
    "usage_limited": "blocked",
    "budget_limited": "blocked",
}


@dataclass(frozen=True)
class Signs:
    """What can be seen of a session from outside."""

    mid_turn: bool
    quiet_seconds: float
    holders: list[int] = field(default_factory=list)
    goal: str | None = None
    """The status of its goal."""
    scheduled: bool = False


@dataclass(frozen=True)
class Liveness:
    label: str
    state: State
    reason: str
    session: Session | None = None
    signs: Signs | None = None

    def as_dict(self) -> dict[str, object]:
        signs = asdict(self.signs) if self.signs else {}
        return {"session": self.label, "state": self.state, "reason": self.reason, **signs}


def judge(signs: Signs, idle_seconds: float) -> tuple[State, str]:
    """The state and the reason for it."""
    work = "a turn is open" if signs.mid_turn else "its goal is active"
    expected = signs.mid_turn or signs.goal == "active"
    if expected and signs.holders and signs.quiet_seconds < idle_seconds:
        return "working", work
    if halted := _HALTED.get(signs.goal):
        return halted, f"its goal is {str(signs.goal).replace('_', ' ')}"
    if expected:
        why = "the log has stopped growing" if signs.holders else "no process holds the session"
        return "stalled", f"{work}, but {why}"
    if signs.scheduled:
        return "automation", "it waits for its next scheduled run"
    return "idle", "its last turn has ended"


def survey(
    catalogue: Catalogue,
    named: Iterable[str] = (),
    idle_seconds: float = DEFAULT_IDLE_SECONDS,
    planned: bool = True,
) -> list[Liveness]:
    """Judge the `named` sessions and, if `planned`, those with an open goal or an automation."""
    goals: dict[str, str] = {}
    scheduled: list[str] = []
    for home in catalogue.homes:
        goals |= {f"{home.cli}:{goal.session}": goal.status for goal in reversed(home.goals())}
        scheduled += [f"{home.cli}:{session_id}" for session_id in home.automations()]
    open_goals = [label for label, status in goals.items() if status != "complete"]
    verdicts: dict[str, Liveness] = {}
    for text in [*named, *open_goals, *scheduled] if planned else named:
        try:
            session = catalogue.resolve(text)
            label = f"{session.cli}:{session.id}"
            signs = _observe(session, goals.get(label), label in scheduled)
        except LogError as error:
            verdicts[text] = Liveness(text, "unknown", str(error))
        else:
            verdicts[label] = Liveness(label, *judge(signs, idle_seconds), session, signs)
    return list(verdicts.values())


def _observe(session: Session, goal: str | None, scheduled: bool) -> Signs:
    # A parent that waits for a sub-agent writes nothing itself.
    written = max(member.changed() for member in (session, *session.children()))
    quiet = max(0.0, time.time() - written)
    return Signs(session.ending().mid_turn, quiet, session.holders(), goal, scheduled)
