"""Querying a CLI's SQLite database without leaving a trace beside it.

Opening a WAL database read-only still creates or rewrites its `-shm` file, and opening it as
immutable misses whatever is in the `-wal` file. So the way in depends on which of those exist.
"""

import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any
lazy import sqlite3

from clivet_runtime.clis.events import LogError

_PATIENCE_SECONDS = 5
_WAL_HEADER_BYTES = 32


def query[T](database: Path, read: Callable[[sqlite3.Connection], T], *, small: bool = False) -> T:
    """What `read` makes of one commit of the database. It may be called more than once.

    A `small` one is copied where it has a WAL. Else SQLite, when run by root, sets the owner of the
    files beside it to what it is, which moves their change time.
    """
    try:
        failures = (OSError, sqlite3.Error)
    except ImportError:
        raise LogError(f"cannot read {database}: this Python was built without SQLite") from None
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        before = _generation(database)
        try:
            with ExitStack() as stack:
                if _must_copy(database, small):
                    address, is_steady = _copy(database, stack), True
                    if _generation(database) != before:
                        continue
                else:
                    address, is_steady = _address(database)
                db = sqlite3.connect(address, timeout=_PATIENCE_SECONDS, uri=True, autocommit=False)
                stack.enter_context(closing(db))
                db.row_factory = sqlite3.Row
                db.text_factory = lambda data: data.decode("utf-8", "replace")
                found = read(db)
            if is_steady or _generation(database) == before:
                return found
        except failures as error:
            if _generation(database) == before:
                raise LogError(f"cannot read {database}: {error}") from None
    raise LogError(f"cannot read {database}: it kept changing for {_PATIENCE_SECONDS} s")


def read_table(database: Path, table: str) -> list[dict[str, Any]] | None:
    """Every row of the table as last committed, or None if the database has no such table."""

    def read(db: sqlite3.Connection) -> list[dict[str, Any]] | None:
        known = "select 1 from sqlite_master where type = 'table' and name = ?"
        if db.execute(known, [table]).fetchone() is None:
            return None
        return [dict(row) for row in db.execute(f'select * from "{table}"')]

    return query(database, read, small=True)


def revision(database: Path) -> object:
    """Differs once a writer has begun a commit, which may show only a moment later."""
    return _generation(database), _stamp(_beside(database, "wal")), _stamp(database)


def _must_copy(database: Path, small: bool) -> bool:
    """SQLite would make an index for a WAL that has none."""
    return _beside(database, "wal").exists() and (small or not _beside(database, "shm").exists())


def _copy(database: Path, stack: ExitStack) -> str:
    """SQLite ignores a torn end, and pages that a checkpoint rewrote are still in the WAL."""
    copy = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="dispatch-")), "copy")
    shutil.copyfile(database, copy)
    shutil.copyfile(_beside(database, "wal"), _beside(copy, "wal"))
    return copy.as_uri()


def _address(database: Path) -> tuple[str, bool]:
    """The URI to open, and whether SQLite's own locks then keep a writer from tearing the read."""
    if not database.is_file():
        raise FileNotFoundError("there is no such file")
    uri = database.absolute().as_uri()
    if _beside(database, "wal").exists() or _beside(database, "journal").exists():
        return f"{uri}?mode=ro&readonly_shm=1", True
    return f"{uri}?immutable=1", False


def _generation(database: Path) -> object:
    """Stays the same while a writer only adds to the WAL. A restart shows in the WAL's header."""
    with suppress(OSError), _beside(database, "wal").open("rb") as wal:
        if header := wal.read(_WAL_HEADER_BYTES):
            return header
    return _stamp(database)


def _stamp(path: Path) -> tuple[int, int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
    return None


def _beside(database: Path, kind: str) -> Path:
    return database.with_name(f"{database.name}-{kind}")
