"""Opening the SQLite file, and its schema."""

import sqlite3
from pathlib import Path

from clivet_runtime.errors import DispatchError

FILE = "store.sqlite"
FORMAT = 1

# AUTOINCREMENT, so that a number is never used again after clean-up.
_NUMBER = "INTEGER PRIMARY KEY AUTOINCREMENT"
_TASK = "task TEXT REFERENCES tasks ON DELETE CASCADE"
_SCHEMA = f"""
BEGIN;
CREATE TABLE tasks (
    id TEXT PRIMARY KEY, agent TEXT, owner TEXT, tier TEXT, cwd TEXT, created REAL, updated REAL,
    name TEXT, parent TEXT, state TEXT, working INT, stalled INT, detached INT, sandbox INT,
    timeout REAL, asked_model TEXT, asked_effort TEXT, model TEXT, effort TEXT, session TEXT,
    heard INT, log_home TEXT, mark TEXT, turn INT, turn_started REAL, tool_count INT,
    last_tool TEXT, background INT, error TEXT
);
CREATE UNIQUE INDEX tasks_by_name ON tasks (owner, name) WHERE name IS NOT NULL;
CREATE INDEX tasks_by_owner ON tasks (owner, updated);
CREATE INDEX tasks_by_time ON tasks (updated);
CREATE INDEX tasks_by_parent ON tasks (parent) WHERE parent IS NOT NULL;
CREATE INDEX tasks_working ON tasks (working) WHERE working;

CREATE TABLE events (seq {_NUMBER}, {_TASK}, at REAL, kind TEXT, data TEXT);
CREATE INDEX events_by_task ON events (task);

-- Events not yet handed over. Together, a recipient's rows for one task are its cursor.
CREATE TABLE mail (seq INTEGER PRIMARY KEY, recipient TEXT, {_TASK}, kind TEXT, news INT);
CREATE INDEX mail_by_recipient ON mail (recipient);
CREATE INDEX mail_by_task ON mail (task);

CREATE TABLE inputs (id {_NUMBER}, {_TASK}, wakes INT, start TEXT, text TEXT);
CREATE INDEX inputs_by_task ON inputs (task);

CREATE TABLE results (
    {_TASK}, turn INT, seq INT, given INT, PRIMARY KEY (task, turn)
) WITHOUT ROWID;

CREATE TABLE questions (id {_NUMBER}, {_TASK}, text TEXT, answer TEXT);
CREATE INDEX questions_by_task ON questions (task);
CREATE INDEX questions_open ON questions (id) WHERE answer IS NULL;

CREATE TABLE requests (
    id {_NUMBER}, {_TASK}, approver TEXT, native TEXT, summary TEXT, outcome TEXT
);
CREATE INDEX requests_by_task ON requests (task);

CREATE TABLE notifiers (caller TEXT PRIMARY KEY, state TEXT) WITHOUT ROWID;

CREATE TABLE calls (at REAL, caller TEXT, command TEXT, arguments TEXT);
CREATE INDEX calls_by_time ON calls (at);

PRAGMA user_version = {FORMAT};
COMMIT;
"""


def open_writable(path: Path | str) -> sqlite3.Connection:
    """Open the store, or create it where there is none. Never repairs or replaces one."""
    db = sqlite3.connect(path, isolation_level=None)
    if not _has_schema(db, path):
        db.executescript(f"PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; {_SCHEMA}")
    # Safe against a crash of the daemon, as the CLIs' own logs are, at no wait for the disk.
    db.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;")
    return db


def open_read_only(path: Path) -> sqlite3.Connection | None:
    """None while there is no store."""
    if not path.exists():
        return None
    db = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, isolation_level=None)
    if _has_schema(db, path):
        return db
    db.close()
    return None


def damaged(path: Path | str, cause: object) -> DispatchError:
    return DispatchError(
        f"the task store {path} cannot be read ({cause}); it was left as it is. "
        "Restore it, or move it away to start with no tasks"
    )


def _has_schema(db: sqlite3.Connection, path: Path | str) -> bool:
    try:
        (found,) = db.execute("PRAGMA user_version").fetchone()
        (objects,) = db.execute("SELECT count(*) FROM sqlite_master").fetchone()
    except sqlite3.DatabaseError as error:
        db.close()
        raise damaged(path, error) from None
    if found == FORMAT or not (found or objects):
        return bool(found)
    db.close()
    if found > FORMAT:
        raise DispatchError(f"the task store {path} has the newer format {found}; upgrade clivet")
    raise damaged(path, "it is some other database")
