"""What the harness knows about each CLI, one folder apiece."""

import functools
import importlib
from typing import TYPE_CHECKING

from clivet.errors import UsageError
from clivet_runtime.agents import NAMES

if TYPE_CHECKING:
    from clivet.clis.base import Dialect, Package, Seeder

__all__ = ["NAMES", "dialect", "package", "seeder"]


@functools.cache
def _part(cli: str, module: str) -> object:
    if cli not in NAMES:
        raise UsageError(f"unknown CLI {cli!r}; use one of {', '.join(NAMES)}")
    return getattr(importlib.import_module(f"{__name__}.{cli}.{module}"), module.upper())


def package(cli: str) -> "Package":
    """How the CLI is published."""
    return _part(cli, "package")  # type: ignore[return-value]


def seeder(cli: str) -> "Seeder":
    """How to prepare a home for the CLI."""
    return _part(cli, "seeder")  # type: ignore[return-value]


def dialect(cli: str) -> "Dialect":
    """How the CLI talks to its model."""
    return _part(cli, "dialect")  # type: ignore[return-value]
