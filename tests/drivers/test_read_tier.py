"""The ways in which Claude Code could still change something in the read tier."""

import os

import pytest

PATIENCE = 60


def test_git_leaves_the_index_alone_and_keeps_the_callers_settings(make_lab):
    lab = make_lab("claude")  # Codex has a sandbox, and the read tier of Grok runs no git.
    touched = lab.write("touched", "same\n")
    lab.write("edited", "old\n")
    lab.run("git", "add", ".", check=True)
    lab.write("edited", "newer\n")
    os.utime(touched, (1, 1))
    index = lab.path(".git/index").read_bytes()
    lab.env |= {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "diff.noprefix"}
    lab.env["GIT_CONFIG_VALUE_0"] = "true"
    client = lab.start_daemon()
    id = client.spawn("claude", "Please run `git status --short; git diff`.", tier="read")["id"]
    client.settle(id, PATIENCE)
    assert "+++ edited" in client.result(id)["body"]
    assert lab.path(".git/index").read_bytes() == index


@pytest.mark.parametrize(("source", "state"), [("caller", "idle"), ("settings", "failed")])
def test_bare_mode_does_not_lift_the_gate(make_lab, source, state):
    lab, bare = make_lab("claude"), {"CLAUDE_CODE_SIMPLE": "1"}
    lab.write("~/.claude/settings.json", {"permissions": {"allow": ["Bash"]}})
    if source == "caller":
        lab.env |= bare
    else:
        lab.write("~/.claude/settings.json", {"env": bare})
    client = lab.start_daemon()
    id = client.spawn("claude", "Please run `touch made.txt`.", tier="read")["id"]
    assert client.settle(id, PATIENCE)["state"] == state
    assert ("1 blocked" if source == "caller" else "bare mode") in client.inbox()["text"]
    assert not lab.path("made.txt").exists()
