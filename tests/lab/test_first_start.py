import dataclasses
import sqlite3
from contextlib import closing

import pytest

from clivet.lab import Lab, first_start
from clivet_runtime import sessions
from tests.system.helpers import posix_only


def databases(lab):
    return sorted(lab.home.glob(".codex/*.sqlite"))


def threads(lab):
    (state,) = lab.home.glob(".codex/state_*.sqlite")
    with closing(sqlite3.connect(state)) as database:
        return [thread for (thread,) in database.execute("SELECT id FROM threads")]


def test_a_seeded_home_knows_of_no_other_lab(make_lab):
    first, second = make_lab("codex"), make_lab("codex")
    first_start.copy_into(first)
    first.run("codex", "exec", "Hello.", check=True)
    first_start.copy_into(second)
    assert (len(threads(first)), threads(second)) == (1, [])
    labs = bytes(first.root.parent)
    assert not [file for file in second.home.glob(".codex/*.sqlite*") if labs in file.read_bytes()]


def test_a_session_that_the_scenario_brings_is_found_at_the_first_start(make_lab):
    source, lab = make_lab("codex"), make_lab("codex")
    source.run("codex", "exec", "Hello.", check=True)
    (session,) = sessions.home("codex", source.env).sessions()
    lab.write(f"~/{session.path.relative_to(source.home).as_posix()}", session.path.read_bytes())
    first_start.copy_into(lab)
    lab.run("codex", "app-server", check=True)
    assert threads(lab) == [session.id]


def test_a_database_that_the_scenario_brings_is_left_alone(make_lab):
    lab = make_lab("codex")
    own = lab.write("~/.codex/goals_1.sqlite", b"mine")
    first_start.copy_into(lab)
    assert (databases(lab), own.read_bytes()) == ([own], b"mine")


def test_a_binary_that_the_user_named_gets_no_seed(pinned):
    with Lab([dataclasses.replace(pinned("codex"), folder=None)]) as lab:
        first_start.copy_into(lab)
        assert databases(lab) == []


@posix_only
@pytest.mark.parametrize(("code", "kept"), [(0, 1), (1, 0)])
def test_only_a_start_that_went_well_is_kept(pinned, tmp_path, code, kept):
    program = tmp_path / "codex"
    program.write_text(f"#!/bin/sh\ntouch ~/.codex/state_1.sqlite\nexit {code}\n", "utf-8")
    program.chmod(0o755)
    with Lab([dataclasses.replace(pinned("codex"), executable=program, folder=tmp_path)]) as lab:
        first_start.copy_into(lab)
        assert len(databases(lab)) == kept
