"""What dispatch knows about each CLI, one folder apiece.

The folders hold modules of the same names (`driver`, `log`, `host`, ...). Shared code asks for
one with `part`, so it never branches on a CLI's name and imports only what it uses.
"""

import importlib
from types import ModuleType

from clivet_runtime.errors import UsageError

NAMES = ("claude", "codex", "grok")


def part(agent: str, module: str) -> ModuleType:
    """Import one module of an agent's folder."""
    if agent not in NAMES:
        raise UsageError(f"unknown agent {agent!r}; use one of {', '.join(NAMES)}")
    return importlib.import_module(f"{__name__}.{agent}.{module}")
