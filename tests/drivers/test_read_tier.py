"""The ways in which a CLI could still change something in the read tier."""

import os
import subprocess
import sys

import pytest

from clivet_runtime.agents import read_only

PATIENCE = 60
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs mount namespaces")


def test_git_leaves_the_index_alone_and_keeps_the_callers_settings(make_lab):
    lab = make_lab("claude")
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


@linux
def test_the_clis_own_process_cannot_write_and_still_has_children(make_lab, each_cli):
    lab = make_lab(each_cli)
    script = f'#!/bin/sh\ntouch made; : > "$HOME/.seen"\nexec "{lab.executable(each_cli)}" "$@"\n'
    lab.env[f"DISPATCH_{each_cli.upper()}_PATH"] = str(lab.write("~/bin/wrapper", script))
    client = lab.start_daemon()
    command = "echo Spawned" if each_cli == "codex" else f"dispatch spawn {each_cli} --tier read Hi"
    id = client.spawn(each_cli, f"Please run `{command}`.", tier="read")["id"]
    assert client.settle(id, PATIENCE)["state"] == "idle"
    assert "Spawned" in client.result(id)["body"]
    assert lab.path("~/.seen").exists() and not lab.path("made").exists()


@linux
@pytest.mark.parametrize("prefix", [[], ["unshare", "--map-user=1000", "--map-group=1000"]])
def test_what_stays_writable(tmp_path, prefix):
    closed = ["project/a", "project/new", "other/a", "notes.txt", ".profile", ".ssh/config"]
    closed += [".cli/worktrees/a", ".cli/worktrees/new"]
    stay_open = [".cli/auth.json", ".cli.json", ".cli.lock", ".cache/a", "hook.log"]
    for name in {*closed, *stay_open} - {"project/new", ".cli/worktrees/new", ".cli.lock"}:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    env = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    script = 'touch here; cd; for name; do echo x >> "$name" && echo "$name"; done; mv other moved'
    argv = read_only.wrap(
        ["/bin/sh", "-c", script, "sh", *closed, *stay_open],
        env,
        project=[tmp_path / "project", tmp_path / ".cli/worktrees"],
        own=[tmp_path / ".cli", tmp_path / ".cli.json"],
    )
    done = subprocess.run(
        [*prefix, *argv], cwd=tmp_path / "project", env=env, capture_output=True, check=False
    )
    assert done.stdout.decode().split() == stay_open, done.stderr
    assert not (tmp_path / "project/here").exists() and not (tmp_path / "moved").exists()
