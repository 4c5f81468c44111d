"""Querying a CLI's SQLite database without leaving a trace beside it.

Opening a WAL database read-only still creates or rewrites its `-shm` file, and opening it as
immutable misses whatever is in the `-wal` file. So a private copy is opened instead.
"""

import shutil
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from clivet_runtime.clis.events import LogError

_PATIENCE_SECONDS = 5
_WAL_HEADER_BYTES = 32


def read_table(database: Path, table: str) -> list[dict[str, Any]] | None:
    """Every row of the table as last committed, or None if the database has no such table."""
    try:
        import sqlite3
    except ImportError:
        raise LogError(f"cannot read {database}: this Python was built without SQLite") from None
    with tempfile.TemporaryDirectory(prefix="dispatch-") as folder:
        copy = Path(folder, "copy.sqlite")
        try:
            _copy(database, copy)
            with closing(sqlite3.connect(copy)) as connection:
                connection.row_factory = sqlite3.Row
                connection.text_factory = lambda data: data.decode("utf-8", "replace")
                query = "select 1 from sqlite_master where type = 'table' and name = ?"
                if connection.execute(query, [table]).fetchone() is None:
                    return None
                return [dict(row) for row in connection.execute(f'select * from "{table}"')]
        except (OSError, sqlite3.Error) as error:
            raise LogError(f"cannot read {database}: {error}") from None


def _copy(database: Path, copy: Path) -> None:
    """Copy the database and then its WAL, again if they no longer belong together.

    Frames added meanwhile do no harm, as SQLite ignores a torn end, and pages that a checkpoint
    rewrote meanwhile are still in the WAL. A WAL that was restarted shows in its header.
    """
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        before = _generation(database)
        shutil.copyfile(database, copy)
        _wal(copy).unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.copyfile(_wal(database), _wal(copy))
        if _generation(database) == before:
            return
    raise OSError(f"it changed during every copy for {_PATIENCE_SECONDS} s")


def _generation(database: Path) -> object:
    with suppress(FileNotFoundError), _wal(database).open("rb") as wal:
        if header := wal.read(_WAL_HEADER_BYTES):
            return header
    status = database.stat()
    return status.st_mtime_ns, status.st_size


def _wal(database: Path) -> Path:
    return database.with_name(f"{database.name}-wal")
