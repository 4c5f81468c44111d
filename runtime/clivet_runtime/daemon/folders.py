"""The files of a data directory, apart from the store."""

import logging
from collections.abc import Iterable
from logging.handlers import RotatingFileHandler
from pathlib import Path
lazy import shutil

from clivet_runtime.daemon.durability import flush
from clivet_runtime.daemon.records import Task
from clivet_runtime.errors import DispatchError
lazy from clivet_runtime.sandbox import Sandbox

_DAEMON_LOG_BYTES = 4 * 1024 * 1024
_PROTOCOL_LOG_BYTES = 16 * 1024 * 1024


class Folders:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.trees = home / "trees"
        self.daemon_log = home / "daemon.log"

    def write(self, task: str, name: str, text: str) -> str:
        path = self._made(task) / name
        path.write_bytes(text.encode("utf-8"))
        # Now, since the commit that names the file may reach the disk at any time.
        for each in (path, path.parent, path.parent.parent, self.home):
            flush(each)
        return str(path)

    def read(self, task: str, name: str) -> str:
        return (self.home / "tasks" / task / name).read_bytes().decode("utf-8")

    def sandbox(self, task: str) -> Sandbox:
        return Sandbox.of_task(self.home, task)

    def log_home(self, task: str) -> str | None:
        """The CLI's home in a sandboxed task's layer, unless it has none or has broken it."""
        try:
            home = self.sandbox(task).sessions()
        except DispatchError, OSError, ValueError:
            return None
        return str(home.path) if home else None

    def without_unlanded_changes(self, tasks: Iterable[Task]) -> list[Task]:
        return [task for task in tasks if not (task.sandbox and self._may_have_changes(task.id))]

    def settle_landings(self) -> None:
        for journal in self.home.glob("tasks/*/sandbox/landing.json"):
            Sandbox(journal.parent).recover()

    def remove(self, tasks: Iterable[str]) -> None:
        for task in tasks:
            folder = self.home / "tasks" / task
            if (folder / "sandbox").exists():
                self.sandbox(task).remove()
            if folder.exists():
                shutil.rmtree(folder)

    def open_daemon_log(self) -> logging.Handler:
        return _rotating(self.daemon_log, _DAEMON_LOG_BYTES)

    def open_protocol_log(self, task: str) -> logging.Handler:
        return _rotating(self._made(task) / "protocol.log", _PROTOCOL_LOG_BYTES)

    def _may_have_changes(self, task: str) -> bool:
        try:
            return self.sandbox(task).changes().has_work
        except DispatchError:
            return True

    def _made(self, task: str) -> Path:
        folder = self.home / "tasks" / task
        folder.mkdir(parents=True, exist_ok=True)
        return folder


def _rotating(path: Path, limit: int) -> logging.Handler:
    handler = RotatingFileHandler(
        path, maxBytes=limit, backupCount=1, encoding="utf-8", errors="replace", delay=True
    )
    handler.rotator = _copy_and_empty
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    return handler


def _copy_and_empty(log: str, backup: str) -> None:
    # The daemon's stderr is open on its log, so that file has to stay where it is.
    shutil.copyfile(log, backup)
    Path(log).write_bytes(b"")
