"""The daemon: it owns every agent process and all task state of one data directory.

- `records`, `states`, `rules`, `wording` and `budget` are pure.
- `tasks`, `turns`, `conversation`, `approvals`, `delivery` and `cleanup` change the `store`
  through the `ledger`, and know of no process, socket or timer.
- `run` and `supervisor` hold the processes; `wire`, `service`, `directing` and `collecting` face
  the clients.
"""

import os


def main(home: str | os.PathLike[str], idle_secs: float = 600) -> int:
    """Run a daemon in this process until it is stopped or has been idle for `idle_secs`."""
    from clivet_runtime.daemon import service

    return service.main(home, idle_secs)


def preload() -> None:
    """Import all that a daemon can need, for a process that is going to fork several."""
    import concurrent.futures.thread  # noqa: F401
    import importlib

    from clivet_runtime import agents

    for module in ("daemon.service", "sessions"):
        importlib.import_module(f"clivet_runtime.{module}")
    for agent in agents.NAMES:
        for module in ("driver", "host", "identity", "log", "log_files"):
            agents.part(agent, module)
