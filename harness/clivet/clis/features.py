"""What a lab can know of a CLI's features, beyond how to set it up. All of it is optional."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from clivet import clis
from clivet.clis.base import Settings
lazy from clivet.model import Request, Tool


@dataclass(frozen=True)
class Switch:
    """What switches a feature off. Without it, the CLI's own default applies."""

    env: Mapping[str, str] = field(default_factory=dict)
    settings: Settings = field(default_factory=dict)


class ToolSearch(ABC):
    """Tools that the CLI keeps out of a request's list, for the model to search for."""

    def named(self, request: Request) -> Iterator[str]:
        """The deferred tools that the request announces by name."""
        return iter(())

    def groups(self, request: Request) -> set[str]:
        """The servers or namespaces that it announces without naming their tools."""
        return set()

    @abstractmethod
    def call(self, name: str) -> Tool:
        """A search that finds the tool if it is there."""

    def answered(self, name: str, request: Request) -> bool:
        """Whether the conversation holds the result of a search for the tool."""
        return False

    def results(self, request: Request) -> Iterator[tuple[str, str]]:
        """The group and the full name of each tool that a search has given the model."""
        return iter(())


class Features:
    """A second base class for a CLI's `Setup`."""

    switches: ClassVar[Mapping[str, Switch]] = {}
    """By name, each feature that the lab switches off. A scenario can `restore` it."""
    tool_search: ToolSearch | None = None
    version_header: str | None = None
    """The header of a model request that holds the CLI's version, if one does."""
    impatient: bool = False
    """Whether it must find the model already serving when it starts."""
    native: bool = False
    """Whether a fetched build's executable is itself what asks the model."""

    def only_model(self, model: str) -> Switch:
        """What keeps the CLI to the one model of an endpoint, if the lab's list does not."""
        return Switch()


def of(cli: str) -> Features:
    setup = clis.setup(cli)
    return setup if isinstance(setup, Features) else Features()


def switch_names() -> set[str]:
    """All that a lab switches off, in any CLI."""
    return {switch for cli in clis.names() for switch in of(cli).switches}
