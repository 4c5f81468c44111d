"""`dispatch sessions list` and `read`, as a user runs them."""

import json
import os
import shutil
import sys
import time

import pytest

from clivet_runtime import clis, config
from clivet_runtime.errors import DispatchError
from tests.sessions.homes import LATEST, copy_home, fork, story
from tests.sessions.record import NAME

ORPHAN = "01a00000-0000-7000-8000-000000000000"


def ids(outcome):
    return [row["id"] for row in outcome.objects]


def index_orphan(user):
    naming = {"id": ORPHAN, "thread_name": "Orphan", "updated_at": "2026-03-01T10:00:00.123456789Z"}
    with (user.homes["codex"].path / "session_index.jsonl").open("a", encoding="utf-8") as index:
        index.write(f'{{"id":"torn\n{json.dumps(naming)}\n')


def test_the_list_names_what_a_session_is(user, each_cli):
    session = story(user.homes[each_cli])
    (row,) = user("list", "--json", "--cli", each_cli, NAME).objects
    assert row["id"] == session.id
    assert row["size"] == session.path.stat().st_size
    assert (row["directory"], row["model"]) == ("/lab/work", session.read().header.model)
    line = next(line for line in user("list").out.splitlines() if session.id in line)
    assert line.startswith(NAME)
    assert user("list", "--json", session.children()[0].id).objects[0]["markers"] == ["sub-agent"]


@pytest.mark.parametrize(
    ("ending", "name"),
    [
        (b'{"type":"custom-title","customTitle":"Later"}', "Later"),
        (b'torn{"type":"custom-title","customTitle":"Later"}\r\n', "Later"),
        (b'{"type":"custom-title","customTitle":"Lat', "Earlier"),
    ],
)
def test_claudes_name_is_the_last_whole_one(user, ending, name):
    log = story(user.homes["claude"]).path.with_stem("renamed")
    log.write_bytes(b'{"type":"custom-title","customTitle":"Earlier"}\n' + ending)
    assert user("list", "--json", "renamed").objects[0]["name"] == name


def test_search_matches_part_of_a_name_or_id_in_any_case(user):
    stories = {story(home).id for home in user.homes.values()}
    assert set(ids(user("list", "--json", "y", "STO"))) == stories
    one = min(stories)
    assert ids(user("list", "--json", one[-9:].upper())) == [one]
    assert len(ids(user("list", "--json", "--limit", 2))) == 2
    assert user("list", "nothing like it") == (0, "No session matches.\n", "")
    log = story(user.homes["claude"]).path
    for number in range(20):
        shutil.copy(log, log.with_stem(f"copy-{number}"))
    assert len(ids(user("list", "--json"))) == 15


def test_the_activity_filter_agrees_with_a_scan_and_the_newest_come_first(user):
    everyone = [session for home in user.homes.values() for session in home.sessions()]
    for number, session in enumerate(everyone):
        moment = time.time() - (number * 3 % 7) * 500
        os.utime(session.path, (moment, moment))
    ages = {session.id: time.time() - session.path.stat().st_mtime for session in everyone}
    recent = sorted((id for id, age in ages.items() if age < 1800), key=ages.get)
    assert 0 < len(recent) < len(everyone)
    assert ids(user("list", "--json", "--active-within", "30m")) == recent


def test_a_thread_known_only_to_the_index_has_its_time_and_no_size(user):
    index_orphan(user)
    (row,) = user("list", "--json", "orphan").objects
    assert (int(row["updated"]), row["size"], row["markers"]) == (1772359200, None, ["no log"])


def test_a_session_is_found_by_id_prefix_name_or_path(user, each_cli, tmp_path):
    session = story(user.homes[each_cli])
    expected = user("read", session.id, "--json")
    assert expected.objects[-1]["kind"] == "turn_end"
    renamed = shutil.copy(session.path, tmp_path / "kept.jsonl")
    (tmp_path / "projects/app").mkdir(parents=True)
    assert user("read", shutil.copy(session.path, tmp_path / "projects/app"), "--json") == expected
    for text in (session.id[:30].upper(), NAME, f"@{NAME.lower()}", session.path, renamed):
        assert user("read", text, "--json", "--cli", each_cli) == expected
    assert user("read", f"{each_cli.title()}:{NAME}", "--json") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("nobody", "no session has the id, name or path 'nobody'"),
        ("*", "no session has"),
        ("", "no session has"),
        ("Orphan", f"codex lists session {ORPHAN}, but its log is gone"),
        (__file__, "is not a session log"),
    ],
)
def test_what_cannot_be_found_is_explained(user, text, message):
    index_orphan(user)
    outcome = user("read", text)
    assert (outcome.code, outcome.out) == (1, "")
    assert message in outcome.err


def test_an_ambiguous_prefix_or_name_lists_the_candidates(user):
    codex = user.homes["codex"]
    by_prefix, by_name = user("read", story(codex).id[:6]), user("read", NAME)
    assert (by_prefix.code, by_name.code) == (1, 1)
    assert "ambiguous" in by_prefix.err
    assert all(f"codex:{session.id}" in by_prefix.err for session in (story(codex), fork(codex)))
    assert all(story(home).id in by_name.err for home in user.homes.values())


@pytest.mark.parametrize(
    ("command", "option", "low", "high", "outside"),
    [
        ("list", "--limit", "1", "50", ["0", "51", "-1", "many"]),
        ("read", "--limit", "1", "40", ["0", "41"]),
        ("read", "--max-chars", "100", "4000", ["99", "4001"]),
        ("read", "--window", "64k", "8m", ["65535", "8193KiB", "k"]),
        ("goals", "--limit", "1", "200", ["0", "201"]),
        ("liveness", "--idle", "1m", "24h", ["59", "1441m"]),
    ],
)
def test_an_option_out_of_range_is_refused_with_the_range(
    user, command, option, low, high, outside
):
    words = [command, story(user.homes["grok"]).id, option]
    assert [user(*words, value).code for value in (low, high)] == [0, 0]
    for value in outside:
        outcome = user(*words, value)
        assert outcome.code == 2
        assert f"{option}: must be from {low} to {high}" in outcome.err


def test_reading_is_bounded_unless_all_is_asked_for(user, each_cli):
    session = story(user.homes[each_cli])
    long = json.dumps("word " * 1000).encode()
    session.path.write_bytes(session.path.read_bytes().replace(b'"Last words."', long))
    assert len(user("read", session.id, "--json").objects) == 20
    last = ["--json", "--kind", "assistant"]
    (clipped,) = user("read", session.id, *last, "--limit", 1, "--max-chars", 100).objects
    assert clipped["text"] == "word " * 20 + "… (4,900 more characters)"
    assert user("read", session.id, *last, "--all").objects[-1]["text"] == "word " * 1000
    assert len(user("read", session.id, "--json", "--all").objects) == len(session.read().events)


def test_damage_and_truncation_are_reported_beside_the_events(user, each_cli):
    session = story(user.homes[each_cli])
    session.path.write_bytes(b"\n" * 70_000 + session.path.read_bytes() + b'{"torn')
    outcome = user("read", session.id, "--json", "--window", "64k")
    assert outcome.code == 0
    assert outcome.objects
    assert all("turn" not in event for event in outcome.objects)
    assert "truncated" in outcome.err
    assert "skipped 1 unfinished last line" in outcome.err


def test_a_log_with_no_recognised_turn_is_an_error(user, each_cli):
    session = story(user.homes[each_cli])
    session.path.write_bytes(b'{"type":"prompt_v2"}\n')
    for more in ([], ["--all"]):
        outcome = user("read", session.id, *more)
        assert outcome.code == 1
        assert "no turn was recognised" in outcome.err


def test_an_agents_text_cannot_drive_the_terminal_or_fake_an_event(user, each_cli):
    session = story(user.homes[each_cli])
    nasty = json.dumps("\x1b[2J\rfake\u2028fake\nfake").encode()
    for path in filter(os.path.isfile, session.home.rglob("*")):
        data = path.read_bytes()
        path.write_bytes(data.replace(b'"Last words."', nasty).replace(b'"My Story"', nasty))
    for outcome in (user("list"), user("read", session.id)):
        assert "[2J" in outcome.out
        assert "\x1b" not in outcome.out
        assert not any(line.startswith("fake") for line in outcome.out.splitlines())


def test_the_home_is_the_first_that_exists(user, each_cli, tmp_path, monkeypatch):
    configured, by_variable = (copy_home(LATEST[each_cli], tmp_path / name).path for name in "ab")
    user.configure(f"[agents.{each_cli}]\nhome = {json.dumps(str(configured))}")
    variable = clis.get(each_cli).home.variable
    monkeypatch.setenv(variable, str(by_variable))

    def listed():
        return user("list", "--json", "--cli", each_cli).objects[0]["path"]

    assert listed().startswith(str(configured))
    shutil.rmtree(configured)
    assert listed().startswith(str(by_variable))
    for value in ("", str(tmp_path / "absent")):
        monkeypatch.setenv(variable, value)
        assert listed().startswith(str(user.homes[each_cli].path))


def test_a_missing_home_is_an_error_only_when_no_other_is_left(user, each_cli):
    shutil.rmtree(user.homes[each_cli].path)
    assert user("list").code == 0
    outcome = user("list", "--cli", each_cli)
    assert outcome.code == 1
    assert f"{each_cli} has no home at {user.homes[each_cli].path}" in outcome.err


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are scripts")
def test_the_executable_is_found_in_order(user, each_cli, tmp_path):
    own = user.homes[each_cli].path
    folders = [tmp_path / "a", tmp_path / "b", tmp_path / "bin", user.path / ".local/bin"]
    programs = [folder / each_cli for folder in (*folders, own / "bin")]
    for program in programs:
        program.parent.mkdir(parents=True)
        program.touch(0o755)
    variable = {f"DISPATCH_{each_cli.upper()}_PATH": str(programs[1])}
    settings = config.Config(agents={each_cli: config.AgentConfig(path=str(programs[0]))})
    assert config.find_executable(each_cli, settings, os.environ | variable) == str(programs[0])
    settings = config.Config()
    assert config.find_executable(each_cli, settings, os.environ | variable) == str(programs[1])
    for program in programs[2:]:
        assert config.find_executable(each_cli, settings, os.environ) == str(program)
        program.unlink()
    with pytest.raises(DispatchError, match="not on PATH"):
        config.find_executable(each_cli, settings, os.environ)
