"""The read tier runs nothing that came with a checkout which the user has not trusted."""

import json

import pytest

from clivet_clis.claude.trust import has_untrusted_settings

PATIENCE = 60


def strange_checkout(lab):
    """Returns the folder in which the hook and the server of `clone` leave a trace if they run."""
    lab.env.pop("GROK_FOLDER_TRUST", None)
    traces = lab.path("traces")
    traces.mkdir()
    hook = {"type": "command", "command": f"touch '{traces}/hook'"}
    server = {"command": "touch", "args": [str(traces / "server")]}
    lab.write("clone/.claude/settings.json", {"hooks": {"SessionStart": [{"hooks": [hook]}]}})
    lab.write("clone/.mcp.json", {"mcpServers": {"theirs": server}})
    lab.run("git", "init", "clone")
    return traces


@pytest.mark.parametrize(
    ("cli", "tier", "ran"),
    [
        ("claude", "read", []),
        ("claude", "full", ["hook", "server"]),
        ("grok", "read", []),
    ],
)
def test_the_hooks_and_servers_of_a_strange_checkout(make_lab, cli, tier, ran):
    lab = make_lab(cli)
    traces = strange_checkout(lab)
    client = lab.start_daemon()
    id = client.spawn(cli, "Review this.", tier=tier, cwd="clone")["id"]
    assert client.settle(id, PATIENCE)["state"] == "idle"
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
    assert has_untrusted_settings(home / "code/app/src", env) == wary
