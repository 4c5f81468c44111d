"""A CLI whose sessions are rows of a database. The rows hold a recorded Codex log."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from clivet_runtime import clis, sessions
from clivet_runtime.clis.logs import Listed, Logs
from clivet_runtime.sessions import Header, LogError
from clivet_runtime.sessions.catalogue import Catalogue
from clivet_runtime.sessions.rows import Rows
from tests.sessions.homes import LATEST, copy_home, lines, story

SCHEMA = """
    pragma journal_mode = wal; pragma synchronous = off;
    create table session (id, updated, name, parent); create table record (session, data);
    insert into session values ('main', 10, 'The story', null), ('helper', 20, null, 'main');
"""


class Tables:
    def file(self, home):
        return home / "sessions.db"

    def listed(self, db, session_id):
        rows = db.execute("select * from session where id = coalesce(?, id)", [session_id])
        return [Listed(id, at, name, Header(id, parent=parent)) for id, at, name, parent in rows]

    def records(self, db, session_id):
        return (
            data
            for (data,) in db.execute("select data from record where session = ?", [session_id])
        )


@pytest.fixture
def recorded(tmp_path):
    return story(copy_home(LATEST["codex"], tmp_path / "codex"))


@pytest.fixture
def home(tmp_path, monkeypatch):
    real, logs = clis.get, Logs(Rows(Tables()), clis.get("codex").sessions.format)
    cli = SimpleNamespace(sessions=logs)
    monkeypatch.setattr(clis, "get", lambda name: cli if name == "rows" else real(name))
    (tmp_path / "home").mkdir()
    return sessions.Home("rows", tmp_path / "home")


@pytest.fixture
def db(home):
    with closing(sqlite3.connect(home.path / "sessions.db", isolation_level=None)) as db:
        db.executescript(SCHEMA)
        yield db


def snapshot(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


def add(db, records):
    db.executemany("insert into record values ('main', ?)", [[line.strip()] for line in records])


def test_a_home_with_no_database_or_an_empty_one_has_no_sessions(home):
    assert (home.sessions(), home.find("main"), list(home.path.iterdir())) == ([], None, [])
    (home.path / "sessions.db").touch()
    assert (home.sessions(), home.find("main")) == ([], None)


def test_they_are_listed_found_and_read_as_files_are(home, db, recorded):
    add(db, lines(recorded))
    catalogue, whole = Catalogue([home]), recorded.read().events
    assert [(row.id, row.name, row.prompt, row.markers) for row in catalogue.rows()] == [
        ("helper", None, None, ["sub-agent"]),
        ("main", "The story", whole[0].text, []),
    ]
    session = catalogue.resolve("@the story")
    assert (session.read().events, session.tail(3).events) == (whole, whole[-3:])
    assert list(session.records()) == list(recorded.records())
    assert (session.children(), session.changed()) == ([home.find("helper")], 10)
    db.execute("delete from session")
    assert not session.read().damage.whole


def test_a_mark_outlasts_changes_to_other_rows_but_not_an_undone_turn(home, db, recorded):
    records, whole = lines(recorded), recorded.read().events
    split = next(n for n, event in enumerate(whole) if event.text == "After the switch")
    cut = records.index(whole[split].record)
    add(db, records[:cut])
    session = home.find("main")
    mark, revision = session.mark(), session.revision()
    db.executescript("insert into record values ('helper', x'7b7d'); vacuum")
    assert (session.has_turn_since(mark), session.revision()) == (False, revision)
    add(db, records[cut:])
    assert (list(session.since(mark)), session.has_turn_since(mark)) == (whole[split:], True)
    mark = session.mark()
    db.execute("delete from record where rowid > ?", [cut])
    with pytest.raises(LogError, match="rewritten"):
        session.since(mark)


def test_following_gives_each_event_once_as_rows_are_added_and_filled_in(home, db, recorded):
    records, whole = lines(recorded), recorded.read().events
    cut = records.index(whole[5].record)
    add(db, records[:cut])

    def writes():
        for record in records[cut:]:
            add(db, [b"{}"])
            yield
            last = "rowid = (select max(rowid) from record)"
            db.execute(f"update record set data = ? where {last}", [record.strip()])
            yield
        raise TimeoutError

    events = []
    with pytest.raises(TimeoutError):
        events += home.find("main").follow(limit=2, wait=writes().__next__)
    assert events == whole[3:]


@pytest.mark.parametrize("writer", ["running", "gone", "killed", "killed, with no index"])
def test_reading_sees_the_last_commit_and_writes_nothing(home, recorded, writer):
    code = f"""if True:
        import sqlite3, sys
        db = sqlite3.connect(sys.argv[1], isolation_level=None)
        db.executescript({SCHEMA!r})
        db.executemany("insert into record values ('main', ?)", zip(open(sys.argv[2], "rb")))
        print(flush=True), sys.stdin.read(), db.close()
    """
    argv = [sys.executable, "-c", code, home.path / "sessions.db", recorded.path]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        if writer.startswith("killed"):
            process.kill()
        if writer != "running":
            process.communicate()
        if writer.endswith("no index"):
            (home.path / "sessions.db-shm").unlink()
        before = snapshot(home.path)
        texts = [event.text for event in home.find("main").read().events]
        assert snapshot(home.path) == before
    assert texts == [event.text for event in recorded.read().events]
