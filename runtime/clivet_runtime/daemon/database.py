"""Opening the SQLite file."""

import sqlite3
from contextlib import closing
from pathlib import Path

from clivet_runtime.daemon.schema import FORMAT, upgrade
from clivet_runtime.errors import DispatchError

FILE = "store.sqlite"


def open_writable(path: Path | str) -> sqlite3.Connection:
    """Open the store, or create it where there is none. Never repairs or replaces one."""
    db = sqlite3.connect(path, isolation_level=None)
    found = _format(db, path)
    db.executescript("PRAGMA journal_mode = WAL;")  # Also for one restored from a dump.
    if found < FORMAT:
        db.executescript(upgrade(found))
    # A commit does not wait for the disk. `Durability` does, before a caller is told of one.
    db.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;")
    return db


def open_read_only(path: Path) -> sqlite3.Connection | None:
    """None while there is no store."""
    if not path.exists():
        return None
    db = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, isolation_level=None)
    if (found := _format(db, path)) == FORMAT:
        return db
    with closing(db):
        if not found:
            return None
        # Only a daemon may upgrade the file, and an older one may still be using it.
        db.backup(copy := sqlite3.connect(":memory:", isolation_level=None))
    copy.executescript(upgrade(found))
    return copy


def damaged(path: Path | str, cause: object) -> DispatchError:
    return DispatchError(
        f"the task store {path} cannot be read ({cause}); it was left as it is. "
        "Restore it, or move it away to start with no tasks"
    )


def _format(db: sqlite3.Connection, path: Path | str) -> int:
    """0 for a file with nothing in it."""
    try:
        (found,) = db.execute("PRAGMA user_version").fetchone()
        (objects,) = db.execute("SELECT count(*) FROM sqlite_master").fetchone()
    except sqlite3.DatabaseError as error:
        db.close()
        raise damaged(path, error) from None
    if 0 < found <= FORMAT or not (found or objects):
        return int(found)
    db.close()
    if found > FORMAT:
        raise DispatchError(f"the task store {path} has the newer format {found}; upgrade clivet")
    raise damaged(path, "it is some other database")
