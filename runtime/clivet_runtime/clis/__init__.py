"""The registry of CLIs, and the interfaces of their parts.

A CLI is one `Cli` object, named by an entry point in the group `clivet.clis`. Shared code asks for
it by name, and so never branches on one.
"""

import functools
import os
from importlib import import_module
lazy from collections.abc import Iterable, Mapping
lazy from importlib.metadata import EntryPoint, entry_points

from clivet_runtime.clis.cli import Cli
from clivet_runtime.errors import DispatchError, UsageError

__all__ = ["Cli", "configure", "every", "exists", "get", "names", "present"]

GROUP = "clivet.clis"
_BUNDLED = "clivet_clis"


_configured: dict[str, Cli] = {}


def configure(agents: Iterable[Cli]) -> None:
    """Put those of `config.toml` in place. Only `get` finds them, since only dispatch runs them."""
    global _configured
    _configured = {agent.name: agent for agent in agents}


def get(name: str) -> Cli:
    return _configured.get(name) or _installed(name)


@functools.cache
def _installed(name: str) -> Cli:
    if not exists(name):
        known = ", ".join([*names(), *_configured])
        raise UsageError(f"unknown agent {name!r}; use one of {known}")
    if name in _bundled():
        bundled: Cli = import_module(f"{_BUNDLED}.{name}.cli").CLI
        return bundled
    point = _registered()[name]
    try:
        cli = point.load()
    except Exception as error:
        raise DispatchError(
            f"the CLI {name} cannot be loaded from {point.value}: {error}"
        ) from None
    if not isinstance(cli, Cli) or cli.name != name:
        raise DispatchError(f"{point.value} must be a Cli object whose name is {name!r}")
    return cli


def exists(name: str | None) -> bool:
    """A bundled CLI is found without the scan for entry points, which takes 40 ms."""
    return name in _bundled() or name in _registered()


def names() -> tuple[str, ...]:
    """Every installed CLI, the bundled ones first."""
    return tuple(dict.fromkeys([*_bundled(), *sorted(_registered())]))


def every() -> list[Cli]:
    return [get(name) for name in names()]


def present(env: Mapping[str, str]) -> list[Cli]:
    """Without the optional ones that this user has never run."""
    return [cli for cli in every() if not cli.optional or cli.home.places(env)[0].is_dir()]


@functools.cache
def _bundled() -> list[str]:
    [folder] = import_module(_BUNDLED).__path__
    return sorted(name for name in os.listdir(folder) if os.path.isfile(f"{folder}/{name}/cli.py"))


@functools.cache
def _registered() -> Mapping[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=GROUP)}
