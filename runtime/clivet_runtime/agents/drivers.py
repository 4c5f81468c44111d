"""Finds a CLI's driver."""

from collections.abc import Callable

from clivet_runtime import clis
from clivet_runtime.clis.driver import Driver, Launch
from clivet_runtime.clis.signals import Signal
from clivet_runtime.errors import UsageError
lazy from clivet_runtime.agents.acp.configured import Configured
lazy from clivet_runtime.config import Config


def register(settings: Config) -> None:
    """Make the agents that have a `command` known to this process."""
    own = ((name, agent.command) for name, agent in settings.agents.items() if agent.command)
    clis.configure(Configured(name, command[1:]) for name, command in own)


def kind(agent: str) -> type[Driver]:
    if found := clis.get(agent).driver:
        return found
    raise UsageError(f"dispatch can read {agent}'s sessions, but has no driver to start one")


def create(agent: str, launch: Launch, emit: Callable[[Signal], None]) -> Driver:
    return kind(agent)(launch, emit)
