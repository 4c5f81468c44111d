"""The installed CLIs that clivet can test, and their parts."""

from collections.abc import Sequence
from pathlib import Path

from clivet import project_settings
from clivet.clis.base import LabParts, Package, Setup
from clivet.errors import UsageError
from clivet_runtime import clis
from clivet_runtime.errors import DispatchError
lazy from clivet.clis.integrating import Integration
lazy from clivet.model.dialect import Dialect


def names() -> tuple[str, ...]:
    return tuple(name for name in clis.names() if _lab(name))


def defaults() -> tuple[str, ...]:
    """Those that a run covers when it names none."""
    return tuple(name for name in names() if parts(name).by_default)


def chosen(start: Path) -> Sequence[str]:
    """The specs of a run in this folder that names none: the project's, or else the defaults."""
    return project_settings.around(start).clis or defaults()


def parts(cli: str) -> LabParts:
    if clis.exists(cli) and (found := _lab(cli)):
        return found
    raise UsageError(f"unknown CLI {cli!r}; use one of {', '.join(names())}")


def package(cli: str) -> Package:
    return parts(cli).package


def setup(cli: str) -> Setup:
    return parts(cli).setup()


def dialect(cli: str) -> Dialect:
    return parts(cli).dialect()


def integration(cli: str) -> Integration:
    if make := parts(cli).integration:
        found: Integration = make()
        return found
    raise UsageError(f"{cli} runs only scenarios and probes: its package has no `integration`")


def integrations() -> dict[str, Integration]:
    return {name: integration(name) for name in names() if parts(name).integration}


def dialects() -> dict[str, Dialect]:
    return {name: dialect(name) for name in names()}


def _lab(cli: str) -> LabParts | None:
    try:
        found: LabParts | None = clis.get(cli).lab
    except DispatchError as error:
        raise UsageError(str(error)) from None
    return found
