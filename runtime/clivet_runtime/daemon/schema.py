"""The tables of the task store. A new store takes every step, and an older one those it lacks."""

# AUTOINCREMENT, so that a number is never used again after clean-up.
_NUMBER = "INTEGER PRIMARY KEY AUTOINCREMENT"
_TASK = "task TEXT REFERENCES tasks ON DELETE CASCADE"
_FIRST = f"""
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
"""

_SECOND = f"""
ALTER TABLE tasks ADD max_tokens INT;
ALTER TABLE tasks ADD usage TEXT DEFAULT '[]';
ALTER TABLE tasks ADD turn_usage TEXT DEFAULT '[]';

-- Apart from `tasks`, whose row is written at every signal, as these can be long.
CREATE TABLE setups ({_TASK} PRIMARY KEY, setup TEXT);

CREATE TABLE attachments (input INT REFERENCES inputs ON DELETE CASCADE, name TEXT, data BLOB);
CREATE INDEX attachments_by_input ON attachments (input);
"""

_STEPS = (_FIRST, _SECOND)
FORMAT = len(_STEPS)


def upgrade(found: int) -> str:
    """The one transaction that takes a store from that format, or from nothing, to the present."""
    return f"BEGIN; {''.join(_STEPS[found:])} PRAGMA user_version = {FORMAT}; COMMIT;"
