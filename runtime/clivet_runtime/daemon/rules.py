"""Who may do what. A `line` is a task followed by its ancestors, nearest first."""

import itertools
import re
from collections.abc import Sequence

from clivet_runtime.clis.driver import TIERS
from clivet_runtime.daemon.records import Task
from clivet_runtime.errors import DispatchError, UsageError
from clivet_runtime.identity import Caller
from clivet_runtime.replies import Tier

MAX_LEVEL = 2


def tier(word: str) -> Tier:
    for known in TIERS:
        if word == known:
            return known
    raise UsageError(f"unknown tier {word[:80]!r}; use one of {', '.join(TIERS)}")


def outranks(one: Tier, other: Tier) -> bool:
    return TIERS.index(one) > TIERS.index(other)


def check_text(text: str) -> None:
    if not text.strip().strip("\ufeff"):
        raise UsageError("the text is blank; say what you want")


def check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name) or re.fullmatch(r"t-[0-9a-f]{6}", name):
        raise UsageError(
            f"a task cannot be named {name[:80]!r}; use up to 64 letters, digits, dots and "
            "hyphens that do not look like a task id"
        )


def name_taken(holder: Task, why: str) -> DispatchError:
    return DispatchError(
        f"your task {holder.id} is named {holder.name} already, and {why}, or pick another name"
    )


def check_limits(timeout: float | None, max_tokens: int | None) -> None:
    if timeout == 0:
        raise UsageError("a time limit of 0 leaves no time; leave --timeout out for none")
    if max_tokens == 0:
        raise UsageError("a budget of 0 leaves no tokens; leave --max-tokens out for none")


def check_budget(line: Sequence[Task]) -> None:
    for task in line:
        if task.over_budget:
            raise DispatchError(
                f"{task.label} has used {task.usage.total:,} tokens of its budget of "
                f"{task.max_tokens:,}; raise it: `dispatch send {task.id} --max-tokens N TEXT`"
            )


def check_new_child(line: Sequence[Task], wanted: Tier) -> None:
    if len(line) >= MAX_LEVEL:
        raise DispatchError(f"tasks nest only {MAX_LEVEL} levels deep; do this work yourself")
    if line:
        _check_below(line[0], wanted)


def check_control(caller: Caller, line: Sequence[Task]) -> None:
    """A task acts only on its descendants, so a `read` task cannot instruct a `full` one."""
    if caller.task and all(task.id != caller.task for task in line[1:]):
        raise DispatchError(
            f"a task may do that only to its own descendants, and {line[0].label} is not one; "
            "use `dispatch ask` or `dispatch tell`"
        )


def check_tier_change(
    caller: Caller, line: Sequence[Task], children: Sequence[Task], wanted: Tier
) -> None:
    task = line[0]
    if caller.task and task.parent != caller.task:
        raise DispatchError("a task may change the tier only of its own children")
    if task.parent:
        _check_below(line[1], wanted)
    for child in children:
        if not child.detached and outranks(child.tier, wanted):
            raise DispatchError(
                f"{task.label} cannot drop to {wanted}: its child {child.label} has tier "
                f"{child.tier}; lower or detach that first"
            )


def approver(line: Sequence[Task]) -> str:
    """The nearest `full` ancestor that is there to answer, or else the caller at the root."""
    for child, parent in itertools.pairwise(line):
        if parent.tier == "full" and parent.working:
            return child.owner
    return line[-1].owner


def are_siblings(one: Task, other: Task) -> bool:
    same_parent = one.parent == other.parent if one.parent else one.owner == other.owner
    return same_parent and one.id != other.id


def _check_below(parent: Task, wanted: Tier) -> None:
    if outranks(wanted, parent.tier):
        raise DispatchError(
            f"tier {wanted} exceeds that of the parent, {parent.label}; use --tier {parent.tier}"
        )
