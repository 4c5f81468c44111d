"""The seam between a scenario's steps and the way that a CLI is driven."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from clivet.deadline import Deadline
lazy from clivet.lab import Lab
lazy from clivet_runtime.agents.turns import HOOK_BLOCKED


@dataclass(frozen=True)
class Start:
    """A `spawn` step with its defaults filled in."""

    name: str
    cli: str
    prompt: str
    tier: str = "work"
    model: str | None = None
    effort: str | None = None
    host: bool = False
    sandbox: bool = False
    timeout: float | None = None


@dataclass(frozen=True)
class Task:
    """Where a task's log is, and what a template may know of it."""

    id: str
    cli: str
    session: str | None
    request: str | None = None
    log_env: Mapping[str, str] | None = None
    """The environment to find the log by, if not the lab's: a sandbox moves the home."""


class Route(ABC):
    """Carries out the steps of one run, in one lab. Tasks go by the names that `spawn` gave.

    A method that runs out of time raises TimeoutError with what it was waiting for, and one whose
    CLI died raises CliError with the end of its stderr. `reach`, `release`, `run` and `expect`
    are the same on every route.
    """

    optional_steps: ClassVar[frozenset[str]] = frozenset()
    """Which of approve, deny, switch, keys, restart and kill it can do."""

    def __init__(self, lab: Lab, deadline: Deadline) -> None:
        self.lab = lab
        self.deadline = deadline

    @abstractmethod
    def spawn(self, start: Start) -> None:
        """Return once the prompt is accepted."""

    @abstractmethod
    def send(self, name: str, text: str, tier: str | None) -> None:
        """Return once the CLI itself has accepted the text."""

    @abstractmethod
    def wait(self, name: str) -> None:
        """Return once the task has stopped working."""

    @abstractmethod
    def cancel(self, name: str) -> None:
        """Stop the task, and return once it has stopped working."""

    @abstractmethod
    def registered(self, command: str) -> bool:
        """Whether some CLI has registered a running tool call that contains `command`."""

    @abstractmethod
    def task(self, name: str) -> Task:
        """Describe the task as it is now. Also called from the model server's thread."""

    @abstractmethod
    def close(self) -> None:
        """End every session in the ordinary way. Whatever is still running then is a leftover."""

    def decide(self, name: str, allow: bool, reason: str | None) -> None:
        """Wait for the task's next approval request, and decide it."""
        raise NotImplementedError

    def switch(self, name: str, model: str) -> None:
        raise NotImplementedError

    def keys(self, name: str, keys: list[str]) -> None:
        """Press keys given by name (`enter`, `esc`, `ctrl-c`, `up`); type anything else as is."""
        raise NotImplementedError

    def check_alive(self, name: str) -> None:
        """Raise CliError if the task's CLI has died. Asked before any check is called false."""
        return

    def at_work(self) -> bool:
        """Whether a task is working, and none waits for a decision."""
        return False

    def explain(self) -> list[str]:
        """Lines to show under a failure, such as the last screen. Called before `close`."""
        return []


def is_slash_command(text: str) -> bool:
    """`/greet Ada` is one, and `/etc/hosts is empty` is not."""
    return re.match(r"[\s\ufeff]*/[\w:.-]+(\s|$)", text) is not None


def hook_blocked(error: str | None) -> bool:
    """Whether a turn failed only in that a hook refused its prompt. Its log may show no turn."""
    return (error or "").startswith(HOOK_BLOCKED)
