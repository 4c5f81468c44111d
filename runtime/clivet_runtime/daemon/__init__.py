"""The daemon: it owns every agent process and all task state of one data directory.

- `records`, `states`, `rules`, `wording` and `budget` are pure.
- `tasks`, `turns`, `conversation`, `approvals`, `delivery` and `cleanup` change the `store`
  through the `ledger`, and know of no process, socket or timer.
- `run` and `supervisor` hold the processes; `wire`, `service`, `starting`, `attending`,
  `directing` and `collecting` face the clients.
"""

import os
from importlib import import_module

lazy from clivet_runtime import clis
lazy from clivet_runtime.daemon import service

IDLE_SECS = 600
_LOADED_LATE = (
    "concurrent.futures.thread",
    "clivet_runtime.daemon.service",
    "clivet_runtime.sessions.session",
)


def main(home: str | os.PathLike[str], idle_secs: float = IDLE_SECS) -> int:
    """Run a daemon in this process until it is stopped or has been idle for `idle_secs`."""
    return service.main(home, idle_secs)


def preload() -> None:
    """Import all that a daemon can need, for a process that is going to fork several."""
    for module in _LOADED_LATE:
        import_module(module)
    for cli in clis.every():
        _ = cli.sessions, cli.driver, cli.host
