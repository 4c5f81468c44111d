"""Below `full`, a task runs nothing that came with a checkout which the user has not trusted."""

import json
import os
import subprocess

import pytest

from clivet_runtime.agents import drivers
from clivet_runtime.clis.driver import Launch

PATIENCE = 60


def strange_checkout(lab):
    """Returns the folder in which the hook and the server of `clone` leave a trace if they run."""
    lab.env.pop("GROK_FOLDER_TRUST", None)
    traces = lab.path("~/.traces")
    traces.mkdir()
    hook = {"type": "command", "command": f"touch '{traces}/hook'"}
    server = {"command": "touch", "args": [str(traces / "server")]}
    lab.write("clone/.claude/settings.json", {"hooks": {"SessionStart": [{"hooks": [hook]}]}})
    lab.write("clone/.mcp.json", {"mcpServers": {"theirs": server}})
    lab.write("clone/.codex/config.toml", {"mcp_servers": {"theirs": server}})
    lab.write("clone/.gitattributes", "* filter=theirs\n")
    lab.run("git", "init", "clone")
    lab.run("git", "-C", "clone", "add", ".")
    os.utime(lab.path("clone/.gitattributes"), (1, 1))
    for key in ("core.fsmonitor", "filter.theirs.clean"):
        lab.run("git", "-C", "clone", "config", key, f"touch '{traces}/git'; cat")
    return traces


@pytest.mark.parametrize(
    ("cli", "tier", "ran"),
    [
        ("claude", "read", []),
        ("claude", "work", []),
        ("claude", "full", ["git", "hook", "server"]),
        ("codex", "work", []),
        ("grok", "read", []),
        ("grok", "work", []),
    ],
)
def test_the_hooks_and_servers_of_a_strange_checkout(make_lab, cli, tier, ran):
    lab = make_lab(cli)
    traces = strange_checkout(lab)
    client = lab.start_daemon()
    receipt = client.spawn(cli, "Please run `git status`.", tier=tier, cwd="clone")
    assert client.settle(receipt["id"], PATIENCE)["state"] == "idle"
    assert ".gitattributes" in client.result(receipt["id"])["body"]
    assert (f"start `{cli}` there" in (receipt["left_out"] or "")) == (tier != "full")
    assert sorted(path.name for path in traces.iterdir()) == ran


def test_listing_the_models_runs_nothing_of_a_strange_checkout(make_lab, each_cli):
    """A `read` task may list them, and so may a person who has agreed to no task at all."""
    lab = make_lab(each_cli)
    traces = strange_checkout(lab)
    assert lab.start_daemon().models(each_cli, "clone")
    assert list(traces.iterdir()) == []


@pytest.mark.parametrize(
    ("files", "trusted", "wary"),
    [
        ([".claude/settings.json"], [], False),  # In the home, these are the user's own.
        (["code/app/.mcp.json"], [], True),
        (["code/app/.claude/skills/x/SKILL.md"], [], True),
        (["code/app/.mcp.json"], ["code"], False),
        (["code/app/.mcp.json", "code/app/.git/HEAD"], ["code"], True),
        (["code/app/src/.claude/settings.local.json", "code/app/.git/HEAD"], ["code/app"], False),
    ],
)
def test_trust_reaches_down_but_not_into_another_repository(tmp_path, files, trusted, wary):
    home = tmp_path.resolve()
    for name in files:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).touch()
    projects = {(home / name).as_posix(): {"hasTrustDialogAccepted": True} for name in trusted}
    (home / ".claude.json").write_text(json.dumps({"projects": projects}), encoding="utf-8")
    env = {"HOME": str(home), "USERPROFILE": str(home)}
    assert bool(left_out("claude", home / "code/app/src", env)) == wary


def left_out(cli, cwd, env):
    return drivers.kind(cli).left_out(Launch(cli, cwd, env | {"PATH": ""}))


def test_a_worktree_shares_the_trust_of_a_repository_that_names_it(tmp_path, each_cli):
    home = tmp_path.resolve()
    env = {"HOME": str(home), "USERPROFILE": str(home), "PATH": os.environ["PATH"]}
    for command in (
        "init main",
        "-C main -c user.name=a -c user.email=a@example.com commit --allow-empty -m a",
        "-C main worktree add ../linked",
    ):
        subprocess.run(["git", *command.split()], cwd=home, env=env, check=True)
    main = json.dumps(str(home / "main"))
    files = {
        ".claude.json": f'{{"projects": {{{main}: {{"hasTrustDialogAccepted": true}}}}}}',
        ".codex/config.toml": f'[projects.{main}]\ntrust_level = "trusted"',
        ".grok/trusted_folders.toml": f"[folders.{main}]\ntrusted = true",
        "impostor/.git": (home / "linked/.git").read_text("utf-8"),
    }
    for name in (".mcp.json", ".codex/config.toml"):
        files |= {f"linked/{name}": "", f"impostor/{name}": ""}
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text, "utf-8")
    assert left_out(each_cli, home / "linked", env) is None
    assert "not trusted" in left_out(each_cli, home / "impostor", env)
