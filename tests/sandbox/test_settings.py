import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clivet_runtime.errors import DispatchError
from clivet_runtime.sandbox.settings import refreshed
from tests.sandbox.world import write

TABLES = st.recursive(
    st.dictionaries(st.sampled_from("abc"), st.integers(0, 3)),
    lambda inner: st.dictionaries(st.sampled_from("abc"), inner | st.integers(0, 3)),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None)
@given(before=TABLES, shared=TABLES)
def test_a_task_that_changed_nothing_gets_exactly_the_shared_settings(before, shared):
    assert refreshed(before, before, shared) == shared


def test_local_keys_outlive_the_shared_table_that_they_are_in():
    local, before = {"env": {"OLD": 1, "MINE": 2}}, {"env": {"OLD": 1}}
    assert refreshed(local, before, {}) == {"env": {"MINE": 2}}


def test_the_task_gets_a_private_copy_of_the_settings_as_users_save_them(world):
    write(world.home, {".claude/settings.json": '\ufeff{"env": {"A": "1"}}\r\n'})
    seen = world.run("cd ~/.claude; stat -c %a settings.json; cat settings.json")
    mode, _, text = seen.partition("\n")
    assert (mode, json.loads(text)) == ("600", {"env": {"A": "1"}})


def test_toml_settings_follow_deletions(world):
    write(world.home, {".codex/config.toml": 'model = "a"\n[provider]\nurl = "u"\nkey = "k"\n'})
    world.run("printf '[mine]\\nx = 1\\n' >> ~/.codex/config.toml", cli="codex")
    write(world.home, {".codex/config.toml": '[provider]\nurl = "v"\n'})
    seen = tomllib.loads(world.run("cat ~/.codex/config.toml", cli="codex"))
    assert seen == {"provider": {"url": "v"}, "mine": {"x": 1}}


def test_broken_shared_settings_are_named(world):
    write(world.home, {".claude/settings.json": "{"})
    with pytest.raises(DispatchError, match=r"settings\.json is not valid"):
        world.start("true")


def test_settings_are_never_written_through_a_link_that_the_task_left(world):
    write(world.home, {"victim": "safe"})
    world.run("ln -sf ~/victim ~/.claude/settings.json")
    world.run("test ! -L ~/.claude/settings.json; rm -r ~/.claude; ln -s ~ ~/.claude")
    with pytest.raises(DispatchError, match="has replaced the folder"):
        world.start("true")
    assert (world.home / "victim").read_text() == "safe"
    assert not (world.home / "settings.json").exists()


def test_the_sign_in_is_lent_without_its_refresh_token(world):
    mine = json.dumps({"tokens": {"access_token": "lent", "refresh_token": "kept"}})
    write(world.home, {".codex/auth.json": mine, ".claude/.credentials.json": "{}"})
    script = "cd; test ! -e .claude/.credentials.json; cat .codex/auth.json; : > .codex/auth.json"
    for _ in range(2):
        seen = json.loads(world.run(script, cli="codex"))
        assert seen == {"tokens": {"access_token": "lent", "refresh_token": ""}}
    assert (world.home / ".codex/auth.json").read_text() == mine
    (world.home / ".codex/auth.json").unlink()
    world.run("test ! -e ~/.codex/auth.json", cli="codex")


def test_a_task_starts_without_other_sessions_and_open_databases(world):
    names = ["sessions/old.jsonl", "state_5.sqlite", "state_5.sqlite-wal", "skills/a"]
    write(world.home / ".codex", dict.fromkeys(names, ""))
    assert world.run("ls ~/.codex", cli="codex").split() == ["config.toml", "skills"]
