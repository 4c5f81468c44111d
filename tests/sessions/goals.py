"""Codex's goals database, with the columns that Codex gives it."""

import sqlite3

_SCHEMA = """
pragma journal_mode = wal;
create table thread_goals (
    thread_id text primary key, goal_id text, objective text, status text, token_budget integer,
    tokens_used integer, time_used_seconds integer, created_at_ms integer, updated_at_ms integer
);
"""


def create(home, name="goals_1.sqlite"):
    """While the connection is open, what it commits is only in the write-ahead log."""
    connection = sqlite3.connect(home.path / name, isolation_level=None)
    connection.executescript(_SCHEMA)
    return connection


def add(connection, thread, status, updated=1_700_000_000_000, objective="Ship it"):
    row = (thread, objective, status, updated)
    connection.execute("replace into thread_goals values (?, 'g', ?, ?, 900, 12, 0, 0, ?)", row)
