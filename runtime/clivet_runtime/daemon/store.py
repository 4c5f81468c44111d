"""Every query on the task store."""

import dataclasses
import json
import operator
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from clivet_runtime.clis.attachments import Attachment
from clivet_runtime.daemon import database
from clivet_runtime.daemon.records import (
    Event,
    Input,
    Question,
    Request,
    Result,
    Setup,
    Task,
    Usage,
)

_INPUT_START = 200
_COLUMNS = [field.name for field in dataclasses.fields(Task)]
_plain_values = operator.attrgetter(*_COLUMNS[:-2])
_TASKS = f"SELECT {', '.join(_COLUMNS)} FROM tasks"
_INSERT = f"INSERT INTO tasks ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"
_UPDATE = f"UPDATE tasks SET {', '.join(f'{column} = ?' for column in _COLUMNS[1:])} WHERE id = ?"
_EVENTS = "SELECT seq, events.task, at, events.kind, data FROM events"
_QUESTIONS = "SELECT 'q' || questions.id, task, text, answer FROM questions"
_REQUESTS = "SELECT 'r' || id, task, approver, native, summary, outcome FROM requests"
_MAIL_OF = "recipient = ?1 AND (mail.task IN (SELECT value FROM json_each(?2))) = ?3"


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.attended: dict[str, str] = {}
        """The owner of each task whose mail a waiting `run` takes. A crash frees that mail."""

    @classmethod
    def read_only(cls, home: str | os.PathLike[str]) -> Store | None:
        """A view that needs no daemon and changes nothing. None while there is no store."""
        db = database.open_read_only(Path(home, database.FILE))
        return cls(db) if db else None

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN")
        try:
            yield
            self._db.commit()
        finally:
            self._db.rollback()

    # Tasks

    def add(self, task: Task) -> None:
        self._db.execute(_INSERT, _values(task))

    def update(self, task: Task) -> None:
        self._db.execute(_UPDATE, (*_values(task)[1:], task.id))

    def delete(self, task: str) -> None:
        self._db.execute("DELETE FROM tasks WHERE id = ?", (task,))

    def task(self, id: str) -> Task | None:
        return next(iter(self._tasks("WHERE id = ?", id)), None)

    def named(self, owner: str, name: str) -> Task | None:
        return next(iter(self._tasks("WHERE owner = ? AND name = ?", owner, name)), None)

    def add_setup(self, task: str, setup: Setup) -> None:
        if any(value not in (None, (), []) for value in setup):
            self._insert("setups", task, json.dumps(setup._asdict()))

    def setup(self, task: str) -> Setup:
        row = self._db.execute("SELECT setup FROM setups WHERE task = ?", (task,)).fetchone()
        return Setup(**json.loads(row[0])) if row else Setup()

    def children(self, task: str) -> list[Task]:
        return self._tasks("WHERE parent = ? ORDER BY rowid", task)

    def working(self) -> list[Task]:
        """Oldest first."""
        return self._tasks("INDEXED BY tasks_working WHERE working ORDER BY rowid")

    def recent(self, owner: str | None = None, limit: int = -1, since: float = 0) -> list[Task]:
        """One caller's tasks or everyone's, the last to change first."""
        mine, values = ("AND owner = ?", [owner]) if owner else ("", [])
        clause = f"WHERE updated >= ? {mine} ORDER BY updated DESC LIMIT ?"
        return self._tasks(clause, since, *values, limit)

    def disposable(self, before: float, named: Sequence[str] = ()) -> list[Task]:
        """Tasks quiet since then that have no work, await no answer and hold nothing unread.

        If any are `named`, only those, and whatever input or question they hold.
        """
        return self._tasks(
            """WHERE updated <= ?1 AND NOT working
            AND CASE ?2
                WHEN '[]' THEN NOT EXISTS (SELECT 1 FROM inputs WHERE task = tasks.id AND wakes)
                    AND (state != 'waiting' OR detached)
                ELSE id IN (SELECT value FROM json_each(?2))
            END
            AND NOT EXISTS (SELECT 1 FROM mail WHERE task = tasks.id AND kind = 'refused')
            AND NOT EXISTS (
                SELECT 1 FROM results JOIN mail USING (seq)
                WHERE results.task = tasks.id AND NOT given
            )""",
            before,
            json.dumps(named),
        )

    # Events

    def add_event(self, task: str, at: float, kind: str, data: Mapping[str, object]) -> int:
        text = json.dumps(data, ensure_ascii=False)
        return self._insert("events (task, at, kind, data)", task, at, kind, text)

    def event(self, seq: int) -> Event:
        return next(self._events("WHERE seq = ?", seq))

    def events(self, task: str, after: int = 0, tail: int = -1) -> list[Event]:
        """Oldest first. `tail` keeps only that many of the newest."""
        clause = "WHERE task = ? AND seq > ? ORDER BY seq DESC LIMIT ?"
        return list(self._events(clause, task, after, tail))[::-1]

    # Mail. No `tasks` means all that are not attended.

    def post(self, seq: int, recipient: str, task: str, kind: str, news: bool) -> None:
        self._insert("mail", seq, recipient, task, kind, news)

    def mail(self, recipient: str, tasks: Sequence[str] = ()) -> Iterator[Event]:
        """Approval requests, then all else, each oldest first."""
        for test in ("=", "!="):
            clause = f"JOIN mail USING (seq) WHERE {_MAIL_OF} AND mail.kind {test} 'approval'"
            yield from self._events(f"{clause} ORDER BY mail.seq", *self._scope(recipient, tasks))

    def news(self, recipient: str, tasks: Sequence[str], after: int, limit: int) -> list[Event]:
        clause = f"JOIN mail USING (seq) WHERE {_MAIL_OF} AND news AND mail.seq > ?4"
        values = (*self._scope(recipient, tasks), after, limit)
        return list(self._events(f"{clause} ORDER BY mail.seq LIMIT ?5", *values))

    def count_mail(self, recipient: str, tasks: Sequence[str] = (), *, news: bool = False) -> int:
        query = f"SELECT count(*) FROM mail WHERE {_MAIL_OF} AND news >= ?4"
        return int(self._db.execute(query, (*self._scope(recipient, tasks), news)).fetchone()[0])

    def has_news(self, task: Task) -> bool:
        """Whether its owner has yet to collect something of it."""
        query = """SELECT 1 FROM mail WHERE task = ?1 AND recipient = ?2 AND news
            AND seq NOT IN (SELECT seq FROM results WHERE task = ?1 AND given)"""
        return self._db.execute(query, (task.id, task.owner)).fetchone() is not None

    def take_mail(self, seq: int, recipient: str) -> bool:
        query = "DELETE FROM mail WHERE seq = ? AND recipient = ?"
        return bool(self._db.execute(query, (seq, recipient)).rowcount)

    def request_mail(self, request: Request) -> Event | None:
        """The event that announces a request, until that has been handed over."""
        clause = "JOIN mail USING (seq) WHERE mail.task = ? AND mail.kind = 'approval'"
        events = list(self._events(clause, request.task))
        return next((event for event in events if event.data["request"] == request.id), None)

    # Input

    def add_input(self, task: str, text: str, wakes: bool, files: Sequence[Attachment]) -> int:
        start = text[:_INPUT_START]
        id = self._insert("inputs (task, wakes, start, text)", task, wakes, start, text)
        for file in files:
            self._insert("attachments", id, file.name, file.data)
        return id

    def attachments(self, input: int) -> list[Attachment]:
        query = "SELECT name, data FROM attachments WHERE input = ? ORDER BY rowid"
        return [Attachment(*row) for row in self._db.execute(query, (input,))]

    def inputs(self, task: str, after: int = 0) -> list[Input]:
        """Oldest first."""
        query = "SELECT id, start, wakes FROM inputs WHERE task = ? AND id > ? ORDER BY id"
        return [Input(*row) for row in self._db.execute(query, (task, after))]

    def input_text(self, id: int) -> str | None:
        """None once the model has read it."""
        row = self._db.execute("SELECT text FROM inputs WHERE id = ?", (id,)).fetchone()
        return row[0] if row else None

    def remove_inputs(self, ids: Sequence[int]) -> None:
        self._db.executemany("DELETE FROM inputs WHERE id = ?", [(id,) for id in ids])

    # Results

    def add_result(self, task: str, turn: int, seq: int) -> None:
        self._insert("results", task, turn, seq, False)

    def result(self, task: str, turn: int | None = None) -> Result | None:
        """Of that turn, or of the last one that has any."""
        query = (
            "SELECT seq, given FROM results WHERE task = ? AND turn = coalesce(?, turn) "
            "ORDER BY turn DESC"
        )
        row = self._db.execute(query, (task, turn)).fetchone()
        return Result(row[0], bool(row[1])) if row else None

    def count_answers(self, task: str) -> int:
        """The turns that the CLI completed with some text, whether or not that fits a schema."""
        query = (
            "SELECT count(*) FROM results JOIN events USING (seq) "
            "WHERE results.task = ? AND json_extract(data, '$.size') "
            "AND 'completed' IN (json_extract(data, '$.status'), json_extract(data, '$.ended'))"
        )
        return int(self._db.execute(query, (task,)).fetchone()[0])

    def mark_given(self, task: str, turn: int) -> None:
        self._db.execute("UPDATE results SET given = 1 WHERE task = ? AND turn = ?", (task, turn))

    # Questions

    def add_question(self, task: str, text: str) -> str:
        return f"q{self._insert('questions (task, text)', task, text)}"

    def question(self, id: str) -> Question | None:
        row = self._db.execute(f"{_QUESTIONS} WHERE id = ?", (_number("q", id),)).fetchone()
        return Question(*row) if row else None

    def questions(self, task: str) -> list[Question]:
        rows = self._db.execute(f"{_QUESTIONS} WHERE task = ? ORDER BY id", (task,))
        return [Question(*row) for row in rows]

    def open_questions(self, owner: str) -> list[Question]:
        clause = "CROSS JOIN tasks ON tasks.id = task WHERE answer IS NULL AND owner = ?"
        rows = self._db.execute(f"{_QUESTIONS} {clause} AND NOT detached", (owner,))
        return [Question(*row) for row in rows]

    def answer(self, id: str, text: str) -> None:
        self._db.execute("UPDATE questions SET answer = ? WHERE id = ?", (text, _number("q", id)))

    # Approval requests

    def add_request(self, task: str, approver: str, native: str, summary: str) -> str:
        table = "requests (task, approver, native, summary)"
        return f"r{self._insert(table, task, approver, native, summary)}"

    def request(self, id: str) -> Request | None:
        row = self._db.execute(f"{_REQUESTS} WHERE id = ?", (_number("r", id),)).fetchone()
        return Request(*row) if row else None

    def open_requests(self, task: str) -> list[Request]:
        query = f"{_REQUESTS} WHERE task = ? AND outcome IS NULL ORDER BY id"
        return [Request(*row) for row in self._db.execute(query, (task,))]

    def close_request(self, id: str, outcome: str) -> None:
        query = "UPDATE requests SET outcome = ? WHERE id = ?"
        self._db.execute(query, (outcome, _number("r", id)))

    # What notifiers keep, and the request log

    def notified_callers(self) -> list[str]:
        return [caller for (caller,) in self._db.execute("SELECT caller FROM notifiers")]

    def notifier_state(self, caller: str) -> dict[str, Any] | None:
        row = self._db.execute("SELECT state FROM notifiers WHERE caller = ?", (caller,)).fetchone()
        return json.loads(row[0]) if row else None

    def set_notifier_state(self, caller: str, state: Mapping[str, Any] | None) -> None:
        if state is None:
            self._db.execute("DELETE FROM notifiers WHERE caller = ?", (caller,))
        else:
            query = "INSERT OR REPLACE INTO notifiers VALUES (?, ?)"
            self._db.execute(query, (caller, json.dumps(dict(state))))

    def log_call(self, at: float, caller: str, command: str, arguments: Sequence[str]) -> None:
        self._insert("calls", at, caller, command, " ".join(arguments))

    def forget(self, before: float) -> None:
        """Drop old lines of the request log, and what is kept for callers with no task."""
        self._db.execute("DELETE FROM calls WHERE at <= ?", (before,))
        self._db.execute(
            "DELETE FROM notifiers WHERE NOT EXISTS (SELECT 1 FROM tasks WHERE owner = caller)"
        )

    def _tasks(self, clause: str, *values: object) -> list[Task]:
        return [_task(*row) for row in self._db.execute(f"{_TASKS} {clause}", values)]

    def _scope(self, recipient: str, tasks: Sequence[str]) -> tuple[str, str, bool]:
        """The values for `_MAIL_OF`: the tasks to keep, or else those to leave out."""
        if tasks:
            return recipient, json.dumps(tasks), True
        roots = [id for id, owner in self.attended.items() if owner == recipient]
        children = [child.id for id in roots for child in self.children(id)]
        return recipient, json.dumps(roots + children), False

    def _events(self, clause: str, *values: object) -> Iterator[Event]:
        for seq, task, at, kind, data in self._db.execute(f"{_EVENTS} {clause}", values):
            yield Event(seq, task, at, kind, json.loads(data))

    def _insert(self, table: str, *values: object) -> int:
        query = f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})"
        return self._db.execute(query, values).lastrowid or 0


def _values(task: Task) -> tuple[object, ...]:
    return *_plain_values(task), json.dumps(task.usage), json.dumps(task.turn_usage)


def _task(*row: Any) -> Task:
    task = Task(*row[:-2])
    task.usage, task.turn_usage = (Usage(*json.loads(each)) for each in row[-2:])
    return task


def _number(prefix: str, id: str) -> int | None:
    digits = id[1:]
    return int(digits) if id[:1].lower() == prefix and digits.isdecimal() and len(id) < 18 else None
