import os

import pytest

from clivet_runtime.hosts.skill import BUNDLED

FOLDERS = {"claude": ".claude", "codex": ".agents", "grok": ".grok"}


def skill(home, host):
    return home / FOLDERS[host] / "skills/dispatch/SKILL.md"


def test_all_writes_three_files_and_nothing_else(dispatch, home):
    assert dispatch("skill", "install", "all")[0] == 0
    assert {path for path in home.rglob("*") if path.is_file()} == {skill(home, h) for h in FOLDERS}
    assert skill(home, "grok").read_text("utf-8") == BUNDLED.read_text("utf-8")


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_the_same_text_is_left_alone(dispatch, home, start, newline):
    dispatch("skill", "install", "claude")
    saved = (start + BUNDLED.read_text("utf-8")).replace("\n", newline).encode()
    skill(home, "claude").write_bytes(saved)
    code, out, _ = dispatch("skill", "install", "claude")
    assert (code, "up to date" in out) == (0, True)
    assert skill(home, "claude").read_bytes() == saved


def test_all_goes_on_after_an_edited_skill_which_only_force_replaces(dispatch, home):
    dispatch("skill", "install", "claude")
    skill(home, "claude").write_bytes(b"mine \xff")
    code, _, err = dispatch("skill", "install", "all")
    assert (code, "--force" in err) == (1, True)
    assert skill(home, "claude").read_bytes() == b"mine \xff"
    assert skill(home, "grok").exists()
    assert dispatch("skill", "install", "all", "--force")[0] == 0
    assert skill(home, "claude").read_text("utf-8") == BUNDLED.read_text("utf-8")


def test_a_folder_that_cannot_be_made_is_one_line(dispatch, home):
    (home / ".grok").touch()
    code, _, err = dispatch("skill", "install", "grok")
    assert (code, err.count("\n"), "cannot write" in err) == (1, 1, True)


def test_a_moved_cli_home_gets_the_skill(dispatch, home):
    os.environ.update(CLAUDE_CONFIG_DIR=str(home / "c"), GROK_HOME=str(home / "g"))
    dispatch("skill", "install", "all")
    assert {path.parts[-4] for path in home.rglob("SKILL.md")} == {"c", "g", ".agents"}


@pytest.mark.parametrize("command", [("skill", "install", "all"), ("plugin", "cleanup")])
def test_a_task_may_not_change_the_users_set_up(dispatch, home, command):
    os.environ["DISPATCH_TASK_ID"] = "t1"
    code, _, err = dispatch(*command)
    assert (code, "a task may not" in err) == (1, True)
    assert not list(home.iterdir())
