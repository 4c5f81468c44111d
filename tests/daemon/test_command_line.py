import json
import os
import subprocess
import sys

import pytest

from clivet_runtime import commands
from clivet_runtime.commands import common
from tests.daemon.rig import PATIENCE, emit, running


def echoed(dispatch, *argv, **options):
    """The text that the agent got."""
    (receipt,) = dispatch("--json", "spawn", "codex", *argv, **options).objects
    dispatch.client.settle(receipt["id"], PATIENCE)
    return dispatch.client.result(receipt["id"])["body"]


def test_exit_codes_tell_news_from_work_from_nothing(dispatch):
    assert [dispatch(command).code for command in ("wait", "inbox")] == [4, 4]
    id = running(dispatch.client)
    for ran in (dispatch("wait", "--timeout", "0"), dispatch("inbox")):
        assert (ran.code, f"{id}: running" in ran.out) == (3, True)
    dispatch("ask", "Which port?", "--caller", f"task:{id}")
    dispatch("send", id, "fail no luck")
    dispatch.client.settle(id, PATIENCE)
    assert [dispatch(command).code for command in ("wait", "wait", "inbox")] == [0, 0, 0]
    ran = dispatch("inbox")
    assert (ran.code, "Which port?" in ran.out) == (4, True)


@pytest.mark.parametrize("key", ["name", "id"])
def test_every_command_takes_a_name_or_an_id_and_gives_the_id(dispatch, key):
    (task,) = dispatch("spawn", "codex", "hold", "--name=job", "--tier=read", "--json").objects
    sibling = running(dispatch.client)
    for argv in (
        ["tell", task[key], "hold", "--caller", f"task:{sibling}"],
        ["status", task[key]],
        ["cancel", task[key]],
        ["send", task[key], "say resumed"],
    ):
        assert task["id"] in dispatch(*argv).out, argv
    assert dispatch.client.settle(task["id"], PATIENCE)["tier"] == "read"
    assert dispatch("log", task[key], "--json").objects[0]["task"] == task["id"]
    for command in ("wait", "result", "inbox", "detach"):
        assert task["id"] in dispatch(command, task[key]).out, command


@pytest.mark.parametrize(
    ("argv", "expected"),
    [
        (["two", "words"], "two words"),
        (["--tier", "READ", "between options", "--name", "x"], "between options"),
        (["--tier", "read", "--", "--json", "-f"], "--json -f"),
        (["--tier", "read", "- a list item"], "- a list item"),
        (["5", "-", "3"], "5 - 3"),
    ],
)
def test_text_as_arguments(dispatch, argv, expected):
    assert echoed(dispatch, *argv) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_prompt_reads_the_same_however_it_was_saved(dispatch, tmp_path, encoding):
    saved = "première\r\n\r\n\t語 🙂\r\n".encode(encoding)
    (tmp_path / "prompt").write_bytes(saved)
    assert echoed(dispatch, "-f", str(tmp_path / "prompt")) == "première\n\n\t語 🙂\n"
    assert echoed(dispatch, "-", stdin=saved) == "première\n\n\t語 🙂\n"


@pytest.mark.parametrize(
    ("argv", "stdin", "code", "message"),
    [
        ("frobnicate", b"", 2, "unknown command"),
        ("spawn gemini x", b"", 2, "use one of claude, codex, grok"),
        ("spawn codex x --tier root", b"", 2, "use one of read, work, full"),
        ("spawn codex x --model unknown", b"", 2, "use m1"),
        ("spawn codex x --model=", b"", 2, "cannot be ''"),
        ("spawn codex x --teir read", b"", 2, "--teir"),
        ("spawn codex x --timeout 1.5h", b"", 2, "not a duration"),
        ("spawn codex x --timeout 0", b"", 2, "leave --timeout out"),
        ("spawn codex x --cwd missing", b"", 1, "missing is not a directory"),
        ("spawn codex x --caller user", b"", 2, "NAME:SESSION"),
        ("spawn codex", b"", 2, "blank"),
        ("spawn codex x -", b"", 2, "stdin is blank"),
        ("spawn codex x --max-tokens 0", b"", 2, "leave --max-tokens out"),
        ("spawn codex x --flags '", b"", 2, "no closing quotation"),
        ("spawn codex x --attach missing", b"", 1, "cannot attach missing"),
        ("spawn codex x --fork missing", b"", 1, "no session"),
        ("spawn codex x -f y", b"", 2, "exactly one way"),
        ("spawn codex - x", b"y", 2, "not both"),
        ("spawn codex -f missing", b"", 1, "cannot read missing"),
        ("spawn codex -", b"\xef\xbb\xbf \r\n", 2, "blank"),
        ("spawn codex -", b"caf\xe9", 2, "save it as UTF-8"),
        ("spawn codex -", "hi".encode("utf-16-le"), 2, "binary or UTF-16"),
        ("spawn codex caf\udce9", b"", 2, "not valid Unicode"),
        pytest.param("spawn codex -", b"x" * (16 * 2**20 + 1), 2, "16 MiB", id="huge"),
        ("send nobody x", b"", 1, "no task 'nobody'"),
        ("status a b", b"", 2, "'b'"),
        ("log x --tail -1", b"", 2, "whole number"),
        ("reply q99999 x", b"", 1, "no question"),
        ("ask x", b"", 1, "is for tasks"),
        ("models gemini", b"", 2, "unknown agent"),
        ("daemon", b"", 2, "required"),
    ],
)
def test_bad_input_is_one_line_and_leaves_no_task(dispatch, argv, stdin, code, message):
    ran = dispatch(*argv.split(), stdin=stdin)
    assert (ran.code, ran.out, ran.err.count("\n")) == (code, "", 1)
    assert message in ran.err
    assert dispatch.client.tasks()["tasks"] == []


def test_a_missing_cli_is_refused_with_the_fix(dispatch):
    del os.environ["DISPATCH_CODEX_PATH"]
    ran = dispatch("spawn", "codex", "x")
    assert (ran.code, "[agents.codex]" in ran.err) == (1, True)
    assert dispatch.client.tasks()["tasks"] == []


def test_control_sequences_reach_no_terminal(dispatch):
    nasty = "\x1b]0;title\x07\x9b2J\nforged"
    orders = [
        emit("ToolStarted", "c", nasty, nasty),
        emit("Text", nasty),
        f"say {json.dumps(nasty)}",
    ]
    assert echoed(dispatch, "\n".join(orders), "--name", "nasty") == nasty
    for argv in (["status"], ["log", "nasty"], ["result", "nasty", "--force"]):
        assert not set(dispatch(*argv).out + dispatch(*argv, "--json").out) & set("\x1b\x07\x9b")
    assert "\nforged" not in dispatch("status").out + dispatch("log", "nasty").out


def test_a_duration_may_be_in_days():
    assert [common.duration(word) for word in ("90", "2H", "7d")] == [90, 7200, 604800]


def test_models_lists_aliases_efforts_and_the_default(dispatch):
    listed = dispatch("models", "Codex").out.splitlines()
    assert listed == ["m1 (default); aliases: one; efforts: low, high (default)", "m2"]


@pytest.mark.parametrize("command", commands.COMMANDS)
def test_every_command_explains_itself(command, capsys):
    with pytest.raises(SystemExit) as raised:
        commands.main([command, "--help"])
    assert raised.value.code == 0
    assert f"usage: dispatch {command}" in capsys.readouterr().out


def test_the_client_imports_nothing_heavy(shared):
    script = (
        "import sys; from clivet_runtime.commands import main; "
        "main(['status']); print(*sys.modules)"
    )
    ran = subprocess.run(
        [sys.executable, "-c", script], env=shared.env, capture_output=True, encoding="utf-8"
    )
    loaded = set(ran.stdout.splitlines()[-1].split())
    assert "clivet_runtime.client" in loaded
    assert not loaded & {"asyncio", "dataclasses", "shutil", "subprocess", "typing", "psutil"}


def test_a_tilde_that_no_shell_expanded_means_the_home(dispatch, shared):
    (shared.root / "brief.md").write_text("hello", encoding="utf-8")
    (receipt,) = dispatch("spawn", "codex", "--cwd=~/data", "--file=~/brief.md", "--json").objects
    assert receipt["cwd"] == str(shared.home)


def test_help_explains_the_command_that_it_is_given(dispatch, capsys):
    with pytest.raises(SystemExit):
        dispatch("help", "spawn")
    assert "--tier" in capsys.readouterr().out


def test_text_that_starts_with_a_rule_is_not_an_option(dispatch):
    assert echoed(dispatch, "---\ntitle") == "---\ntitle"


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and a POSIX shell")
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('"$@" status >&-', "closed"),
        ('"$@" status >/dev/full', "No space"),
        ('"$@" spawn codex - <&-', "blank"),
        ('DISPATCH_HOME=/dev/null "$@" status', "DISPATCH_HOME"),
    ],
)
def test_an_unusable_stream_or_home_gets_one_line(shared, line, cause):
    argv = ["/bin/sh", "-c", line, "sh", sys.executable, "-Pm", "clivet_runtime.commands"]
    done = subprocess.run(argv, env=shared.env, capture_output=True, encoding="utf-8")
    (said,) = done.stderr.splitlines()
    assert cause in said and done.returncode in (1, 2)


def test_status_shows_a_retry_until_the_task_gets_on(rig):
    client = rig.start()
    id = running(client, f"{emit('Notice', 'retrying: no network')}\nhold")
    client.until(id, lambda status: status["notice"], PATIENCE)
    assert "notice: retrying: no network" in rig.run("status").stdout
    client.send(id, "say back")
    assert client.settle(id, PATIENCE)["notice"] is None
