import pytest

from clivet_runtime import identity
from clivet_runtime.errors import DispatchError, UsageError
from clivet_runtime.system.ancestry import Ancestor

IN_TASK = {"DISPATCH_TASK_ID": "t-000001"}


@pytest.mark.parametrize(
    ("env", "option", "expected"),
    [
        ({}, None, "user"),
        ({"CODEX_THREAD_ID": " ", "DISPATCH_TASK_ID": ""}, None, "user"),
        ({"CLAUDE_CODE_SESSION_ID": "a"}, None, "claude:a"),
        ({"CODEX_THREAD_ID": "a"}, None, "codex:a"),
        ({"GROK_SESSION_ID": "a"}, "ssh-2:b:c/d", "ssh-2:b:c/d"),
        (IN_TASK, None, "task:t-000001"),
        ({**IN_TASK, "GROK_SESSION_ID": "a"}, None, "task:t-000001/grok:a"),
        (IN_TASK, "grok:a", "task:t-000001/grok:a"),
        (IN_TASK, "task:t-000001", "task:t-000001"),
        ({}, "task:t-000002/grok:a", "task:t-000002/grok:a"),
    ],
)
def test_the_caller(env, option, expected):
    assert str(identity.identify(env, option)) == expected


@pytest.mark.parametrize(
    "option",
    ["", "user", "user:a", "grok", "grok:", ":a", "Grok:a", "a_b:c", "task:", "task:t/", "a:b\n"],
)
def test_a_malformed_caller_is_bad_usage(option):
    with pytest.raises(UsageError, match="NAME:SESSION"):
        identity.identify({}, option)


def test_a_task_cannot_name_another():
    with pytest.raises(DispatchError, match="another task"):
        identity.identify(IN_TASK, "task:t-000002")


@pytest.mark.parametrize(
    ("nearest", "expected"),
    [
        (Ancestor(2, "codex", ()), "codex:b"),
        (Ancestor(2, "node", ("node", "/usr/bin/codex.js")), "codex:b"),
        (Ancestor(2, "bash", ("bash", "-c", "codex")), "claude:a"),
    ],
)
def test_of_several_hosts_the_nearest_ancestor_decides(monkeypatch, nearest, expected):
    outer = Ancestor(1, "2.1.358", ("claude",))
    monkeypatch.setattr(identity, "ancestors", lambda pid: [nearest, outer])
    env = {"CLAUDE_CODE_SESSION_ID": "a", "CODEX_THREAD_ID": "b"}
    assert str(identity.identify(env)) == expected
