import sqlite3
import subprocess
import sys
from contextlib import closing

from tests.sessions import goals
from tests.sessions.homes import fork, story

_WRITER = """
import itertools, sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None)
database.executescript("pragma synchronous = off; pragma wal_autocheckpoint = 200")
for number in itertools.count(1):
    database.execute("update thread_goals set tokens_used = ?", [number])
    if number == 1:
        print(flush=True)
"""


def test_goals_are_listed_newest_first_and_filtered(user):
    codex = user.homes["codex"]
    with closing(goals.create(codex)) as database:
        goals.add(database, story(codex).id, "paused", 1000)
        goals.add(database, fork(codex).id, "active", 3000)
        goals.add(database, "gone", "complete", 2000)

        def statuses(*words):
            return [goal["status"] for goal in user("goals", "--json", *words).objects]

        assert statuses() == ["active", "complete", "paused"]
        assert statuses("--limit", 1) == statuses("fork") == ["active"]
        assert statuses("--status", "Complete") == statuses("gone") == ["complete"]
        assert "12 of 900" in user("goals").out
        assert user("goals", "--status", "blocked").out == "No goal matches.\n"


def test_a_missing_empty_or_foreign_database_gets_a_plain_message(user):
    path = user.homes["codex"].path / "goals_1.sqlite"
    assert user("goals") == (0, "No goals are recorded.\n", "")
    path.touch()
    assert "has no thread_goals table" in user("goals").err
    with closing(sqlite3.connect(path)) as database:
        database.executescript("create table thread_goals (a); insert into thread_goals values (1)")
    assert "missing required field `thread_id`" in user("goals").err
    path.write_bytes(b"words " * 1000)
    assert user("goals") == (1, "", f"dispatch: cannot read {path}: file is not a database\n")


def test_the_database_with_the_highest_number_is_read(user):
    for number in (2, 10):
        with closing(goals.create(user.homes["codex"], f"goals_{number}.sqlite")) as database:
            database.execute("create table more (a)")
            goals.add(database, f"from {number}", "active")
    assert [goal["session"] for goal in user("goals", "--json").objects] == ["from 10"]


def test_a_python_without_sqlite_loses_only_the_goals(user):
    goals.create(user.homes["codex"]).close()
    code = """if True:
        import sys
        sys.modules["sqlite3"] = None
        from clivet_runtime.commands import main
        print([main(["sessions", *words]) for words in (["goals"], ["list"], ["read", "Fork"])])
    """
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8")
    assert "built without SQLite" in done.stderr
    assert done.stdout.endswith("[1, 0, 0]\n")


def test_every_read_beside_a_busy_writer_sees_one_whole_commit(user):
    codex = user.homes["codex"]
    with closing(goals.create(codex)) as database:
        for number in range(20):
            goals.add(database, str(number), "active", objective="x" * 1000)
    argv = [sys.executable, "-c", _WRITER, codex.path / "goals_1.sqlite"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as writer:
        try:
            writer.stdout.readline()
            seen = []
            while len(set(seen)) < 25:
                read = codex.goals()
                assert len(read) == 20
                (commit,) = {goal.tokens_used for goal in read}
                seen.append(commit)
                assert writer.poll() is None
        finally:
            writer.kill()
    assert seen == sorted(seen)
