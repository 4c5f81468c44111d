import dataclasses
import json
import os
import subprocess
import sys
import tomllib

import psutil
import pytest

from clivet.errors import CliError, UsageError
from clivet.lab import Lab
from tests.lab.printing import one_turn

posix_only = pytest.mark.skipif(os.name == "nt", reason="the commands are POSIX")


def test_nothing_is_picked_up_from_the_folders_above(make_lab, each_cli, monkeypatch):
    above = make_lab()
    skill = "---\nname: plover\ndescription: plover-skill\n---\n"
    for name in (
        "CLAUDE.md",
        "CLAUDE.local.md",
        "AGENTS.md",
        ".claude/CLAUDE.md",
        ".claude/rules/a.md",
    ):
        above.write(name, f"plover-{name}")
    for folder in (".claude", ".agents", ".codex", ".grok"):
        above.write(f"{folder}/skills/plover/SKILL.md", skill)
    above.write(
        ".mcp.json", {"mcpServers": {"plover": above.mcp_stub("p", [{"name": "a"}]).table()}}
    )
    monkeypatch.setenv("CLIVET_LABS", str(above.workspace))
    lab = make_lab(each_cli)
    assert lab.root.parent == above.workspace
    lab.write("AGENTS.md", "own-instructions")
    lab.write("CLAUDE.md", "own-instructions")
    one_turn(lab, each_cli, "Hello")
    sent = json.dumps(lab.model.wait_for(lambda request: request.kind == "main").body)
    assert "own-instructions" in sent
    assert "plover" not in sent


def test_settings_merge_with_the_labs_own(make_lab):
    lab = make_lab("codex")
    path = lab.write(
        "~/.codex/config.toml", "\ufeffmodel = 'x'\r\n\r\n[features]\r\napps = false\r\n"
    )
    merged = tomllib.loads(path.read_text())
    assert (merged["model"], merged["model_provider"]) == ("x", "lab")
    assert merged["features"]["apps"] is merged["features"]["plugins"] is False


def test_a_file_cannot_be_written_outside(make_lab):
    with pytest.raises(UsageError, match="outside the lab"):
        make_lab().write("../../x", "")


@posix_only
def test_the_machines_own_clis_are_shadowed(make_lab):
    done = make_lab("grok").run("codex")
    assert (done.returncode, done.stderr) == (127, "codex is not in this lab\n")


def test_the_proxy_refuses_and_records(make_lab):
    lab = make_lab()
    fetch = "import os, urllib.request as u; os.environ['no_proxy'] = ''; u.urlopen('https://127.0.0.1:9')"
    assert "403" in lab.run(sys.executable, "-c", fetch).stderr
    assert lab.model.refused == ["127.0.0.1"]


@posix_only
def test_a_gate_tells_a_live_command_from_a_dead_one(make_lab):
    lab = make_lab()
    for name, killed in (("alive", False), ("dead", True)):
        gate = lab.gate(name)
        with subprocess.Popen(
            f"exec {gate.command}", shell=True, stdout=subprocess.PIPE
        ) as command:
            gate.reach()
            assert gate.waiting
            if killed:
                command.kill()
                command.wait()
            assert gate.release() is not killed
            assert not gate.waiting
        for _ in range(2):
            assert lab.run("sh", "-c", gate.command).stdout == "open\n"
            assert gate.passed  # Also a command that comes after the release has passed.
    with pytest.raises(CliError, match="nothing reached"):
        lab.gate("unused").reach(0)


@posix_only
def test_leftovers_are_reported_and_swept_and_strangers_are_not(monkeypatch):
    monkeypatch.setattr("clivet.lab.lab._EXIT_GRACE_SECS", 0)
    with Lab([]) as lab, subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        gate = lab.gate("g")
        orphan = int(lab.run("sh", "-c", f"{gate.command} >/dev/null 2>&1 & echo $!").stdout)
        gate.reach()
        assert [left.split()[0] for left in lab.leftovers()] == ["head"]
        lab.__exit__()
        assert stranger.poll() is None
    assert not psutil.pid_exists(orphan) or psutil.Process(orphan).status() == "zombie"
    assert not lab.root.exists()


def test_scrub_removes_the_key_and_the_paths(make_lab):
    lab = make_lab("claude")
    text = f"{lab.env['ANTHROPIC_API_KEY']} {lab.workspace.as_posix()} {os.path.expanduser('~')}"
    assert lab.scrub(text) == "[key] [lab]/work [home]"


def test_the_models_follow_the_build(make_lab, each_cli, pinned):
    lab = make_lab(each_cli)
    unpinned = dataclasses.replace(pinned(each_cli), version="0.0.0", folder=None)
    assert list(Lab([unpinned]).models(each_cli)) == list(lab.models(each_cli))


@posix_only
def test_a_hook_in_the_workspace_runs(make_lab, each_cli):
    lab = make_lab(each_cli)
    files = {"claude": "settings.json", "codex": "hooks.json", "grok": "hooks/mine.json"}
    hook = {"type": "command", "command": "touch ~/fired"}
    lab.write(f".{each_cli}/{files[each_cli]}", {"hooks": {"PostToolUse": [{"hooks": [hook]}]}})
    lab.trust_hooks()
    client = lab.start_daemon()
    client.spawn(each_cli, "Please run `true`.", tier="full", name="task")
    client.settle("task", 60)
    assert lab.path("~/fired").exists()


def test_toml_cannot_hold_a_blank(make_lab):
    with pytest.raises(UsageError, match=r"a\.toml has a key with no value"):
        make_lab().write("a.toml", {"table": {"key": None}})
