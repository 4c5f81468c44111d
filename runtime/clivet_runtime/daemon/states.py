"""The task state table."""

from typing import Literal, get_args

from clivet_runtime.replies import State

Trigger = Literal["input", "turn", "success", "question", "failure", "interrupt", "cancel"]

_ALL: tuple[State, ...] = get_args(State)
_AT_REST: tuple[State, ...] = ("idle", "waiting", "failed", "interrupted", "cancelled")
# A process outlives a turn while it has background work, so these can have one.
_MAY_HAVE_PROCESS: tuple[State, ...] = ("queued", "running", "idle", "waiting", "failed")

TABLE: dict[Trigger, tuple[tuple[State, ...], State]] = {
    "input": (_AT_REST, "queued"),
    "turn": (_MAY_HAVE_PROCESS, "running"),
    "success": (("running",), "idle"),
    "question": (("idle",), "waiting"),
    "failure": (_MAY_HAVE_PROCESS, "failed"),
    "interrupt": (_MAY_HAVE_PROCESS, "interrupted"),
    "cancel": (_ALL, "cancelled"),
}


def after(state: State, trigger: Trigger) -> State:
    """The next state. A trigger that does not apply to a state leaves it as it is."""
    sources, target = TABLE[trigger]
    return target if state in sources else state
