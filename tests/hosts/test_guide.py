import asyncio
import json
import os
import re
import shlex

import pytest

from clivet_runtime import commands
from clivet_runtime.hosts.notifiers import Notifiers


def receipt(caller, host):
    return asyncio.run(Notifiers(lambda caller: None, None).receipt(caller, host, {}))


def test_the_guide_needs_no_daemon_and_covers_every_host(dispatch, home):
    code, out, _ = dispatch("guide")
    assert code == 0
    assert re.findall(r"### In (.*)", out) == ["Claude Code", "Codex", "Grok"]
    assert not list(home.iterdir())


def test_host_keeps_only_that_hosts_steps(dispatch):
    _, out, _ = dispatch("guide", "--host", "Codex", "--json")
    assert re.findall(r"### In (.*)", json.loads(out)["guide"]) == ["Codex"]


def test_every_command_in_the_guide_takes_the_options_it_is_shown_with(dispatch, capsys):
    _, out, _ = dispatch("guide", "--caller", "grok:s1")
    lines = re.findall(r"(?m)^    dispatch (.*)", out) + re.findall(r"`dispatch ([^`]+)`", out)
    assert len(lines) > 15
    for command in lines:
        name, *words = shlex.split(command)
        with pytest.raises(SystemExit):
            commands.main([name, "--help"])
        usage = capsys.readouterr().out
        assert all(word in usage for word in words if word.startswith("--")), command


def test_only_an_unidentified_caller_is_told_to_name_itself(dispatch):
    hint = "add `--caller NAME:SESSION`"
    assert hint in dispatch("guide")[1]
    assert hint not in dispatch("guide", "--caller", "ssh:one")[1]
    os.environ["CLAUDE_CODE_SESSION_ID"] = "abc"
    assert hint not in dispatch("guide")[1]


@pytest.mark.parametrize(
    ("env", "option", "shown"),
    [
        ({"GROK_SESSION_ID": "s1"}, [], "grok:s1"),
        ({"GROK_SESSION_ID": "s1", "DISPATCH_TASK_ID": "t1"}, [], "task:t1/grok:s1"),
        ({}, ["--caller", "ssh:$(x)"], "'ssh:$(x)'"),
        ({"CODEX_THREAD_ID": "c1"}, [], "grok:SESSION"),
        ({}, [], "grok:SESSION"),
    ],
)
def test_groks_monitor_command_names_the_caller(dispatch, env, option, shown):
    os.environ.update(env)
    assert f"`dispatch watch --caller {shown}`" in dispatch("guide", "--host", "grok", *option)[1]


@pytest.mark.parametrize("caller", ["grok:s1", "task:t1", "task:t1/grok:s2"])
def test_a_grok_callers_receipt_points_to_its_own_monitor(caller):
    assert f"`dispatch watch --caller {caller}` with your monitor" in receipt(caller, "grok")


def test_other_callers_are_told_their_own_way_to_wait():
    assert "run_in_background" in receipt("claude:s1", "claude")
    assert "Nothing can wake" in receipt("task:t1", "codex")
    assert (
        receipt("user", None)
        == receipt("ssh:a", "ssh")
        == ("Run `dispatch wait`, then `dispatch inbox`.")
    )
