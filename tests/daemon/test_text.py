"""No text is cut, dropped or taken for an option in silence."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clivet_runtime import commands
from clivet_runtime.commands import pipe, words
from clivet_runtime.commands.declared import Declared
from tests.daemon.rig import PATIENCE, emit, finished, running

LONG = f"start {'word ' * 5000}middle {'word ' * 5000}end"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


def shell(shared, line):
    script = f'dispatch() {{ "$0" -Pm clivet_runtime.commands "$@"; }}; {line}'
    env = shared.env | {"PATH": os.defpath}
    options = {"cwd": shared.root, "capture_output": True, "encoding": "utf-8"}
    return subprocess.run(["/bin/sh", "-c", script, sys.executable], env=env, **options)


def test_a_program_gets_every_text_whole(dispatch, shared):
    client = dispatch.client
    id, sibling = running(client, f"need {LONG}"), running(client, "deaf")
    client.until(id, lambda status: status["requests"], PATIENCE)
    shared.inside(id).ask(LONG)
    shared.inside(id).tell(sibling, LONG)
    assert client.status(id)["questions"][0]["text"] == LONG
    items = [item for _ in range(4) for item in client.inbox()["items"] if item["cut"]]
    assert [item["kind"] for item in items] == ["approval", "question", "note"]
    assert {(item["data"]["text"], *item["cut"]) for item in items} == {(LONG, "text")}

    id = finished(client, f"fail {LONG}")
    assert dispatch("inbox", id, "--json").objects[0]["items"][0]["data"]["text"] == LONG
    (result,) = dispatch("result", id, "--force", "--json").objects
    assert result["body"] == result["cause"] == client.status(id)["error"] == LONG


def test_what_stays_cut_is_named_in_a_field(dispatch):
    id = finished(dispatch.client, f"{emit('Text', LONG)}\nsay {LONG}")
    cut = {entry["kind"]: entry["cut"] for entry in dispatch.client.log(id) if entry["cut"]}
    assert cut == {"input": ["text"], "text": ["text"], "result": ["text"]}
    Path(dispatch.client.result(id)["path"]).unlink()
    assert dispatch.client.result(id, force=True)["cut"] == ["text", "body"]


def test_json_lists_every_task_and_text_says_that_it_does_not(dispatch, monkeypatch):
    monkeypatch.setattr(commands.load("status"), "_STOPPED_SHOWN", 1)
    for _ in range(2):
        finished(dispatch.client, "say a")
    assert len(dispatch("status", "--json").objects) == 2
    assert "Older tasks are left out" in dispatch("status").out


def test_input_that_a_detached_task_never_read_comes_back_in_a_file(dispatch):
    id = running(dispatch.client, "deaf")
    dispatch.client.send(id, LONG)
    dispatch.client.cancel(id)
    dispatch.client.detach(id)
    notice = dispatch.client.inbox()["items"][-1]
    assert notice["data"]["path"] in notice["text"]
    assert Path(notice["data"]["path"]).read_text(encoding="utf-8") == LONG


def test_every_command_that_takes_text_adds_stdin_to_it(dispatch, shared, tmp_path):
    (file := tmp_path / "brief").write_text("A\n", encoding="utf-8")
    for argv in (["A"], ["A", "-"], ["-f", str(file)]):
        assert dispatch("run", "codex", *argv, stdin=b"B").out == "A\n\nB\n"
    assert dispatch("run", "codex", stdin=b"B").out == "B\n"
    assert dispatch("run", "codex", "A", stdin=b" \n").out == "A\n"

    id, sibling = running(dispatch.client, "deaf"), running(dispatch.client)
    (asked,) = dispatch("ask", "A", "--json", f"--caller=task:{id}", stdin=b"B").objects
    assert dispatch.client.status(id)["questions"][0]["text"] == "A\n\nB"
    dispatch("send", id, "A", stdin=b"B")
    dispatch("reply", asked["id"], "A", stdin=b"B")
    dispatch("tell", id, "A", f"--caller=task:{sibling}", stdin=b"B")
    inputs = [each["data"]["text"] for each in dispatch.client.log(id) if each["kind"] == "input"]
    assert ["A\n\nB" in text for text in inputs[1:]] == [True] * 3


def test_an_open_and_silent_stdin_is_passed_over_and_named(dispatch, monkeypatch, capsys):
    monkeypatch.setattr(pipe, "SILENT_SECS", 0.05)
    reading, writing = os.pipe()
    with open(reading, encoding="utf-8") as idle, open(writing, "wb"):
        monkeypatch.setattr(sys, "stdin", idle)
        assert commands.main(["run", "codex", "A"]) == 0
    out, err = capsys.readouterr()
    assert (out, "stdin is silent" in err) == ("A\n", True)


@posix_only
def test_a_pipeline_that_works_in_silence_is_waited_for(shared):
    busy = "import time\nfor _ in range(30): sum(range(10**6)); time.sleep(0.05)\nprint('B')"
    impatient = "from clivet_runtime.commands import main, pipe; pipe.SILENT_SECS = 0.5; main()"
    done = shell(shared, f'"$0" -c "{busy}" | tail | "$0" -c "{impatient}" run codex A')
    assert (done.stdout, done.stderr) == ("A\n\nB\n", "")


@posix_only
def test_the_list_of_a_loop_is_left_to_the_loop(shared):
    (shared.root / "list").write_text("one\ntwo\n", encoding="utf-8")
    done = shell(shared, 'while read word; do dispatch run codex "$word"; done < list')
    assert (done.stdout, done.stderr.count("partly read")) == ("one\ntwo\n", 1)


@pytest.mark.parametrize(
    "command", ["spawn codex", "run codex", "send t", "tell t", "reply q", "ask"]
)
@pytest.mark.parametrize(
    "text", ["what is --json", "use ls -h", "fix it --tier full", "fix it --sandbox please"]
)
def test_what_could_be_an_option_or_a_word_is_refused(dispatch, command, text):
    ran = dispatch(*command.split(), *text.split())
    assert (ran.code, ran.out, "in quotes" in ran.err) == (2, "", True)


def test_an_option_between_unquoted_words_is_a_word(dispatch):
    text = "explain --tier full and --json or --caller a:b -h in git checkout -- file"
    assert dispatch("run", "codex", *text.split()).out == f"{text}\n"
    assert dispatch.client.tasks()["tasks"][0]["tier"] == "work"
    for typed in (["look", "--tier", "READ", "please"], ["two words", "--name", "a", "more"]):
        assert "in quotes" in dispatch("run", "codex", *typed).err


@pytest.mark.parametrize("text", ["-f is a flag", "-h means what?", "--tier full is what?", "-5"])
def test_a_quoted_text_may_start_like_an_option(dispatch, text):
    assert dispatch("run", "codex", text, "--tier", "read").out == f"{text}\n"


WORD = st.sampled_from(["a", "b c", "-", "--", "-f", "--tier", "--tier=x", "--json", "-1", "-x y"])


@given(st.lists(WORD, max_size=6))
def test_from_its_first_word_to_its_last_a_text_loses_nothing(rest):
    given = ["first", *rest, "last"]
    argv, problem = words.separate(Declared(commands.load("spawn")), ["codex", *given])
    assert problem or argv[argv.index("--") + 2 :] in (given, ["first"], ["first", "-"])


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("sp", ["spawn"]),
        ("--json run cod", ["codex"]),
        ("run codex --ti", ["--tier", "--timeout"]),
        ("run codex --tier ", ["read", "work", "full"]),
        ("run codex --tier = r", ["read"]),
        ("run codex --schema ", []),
        ("daemon ", ["status", "stop"]),
        ("daemon stop --f", ["--force"]),
        ("skill install a", ["all"]),
        ("wait x --timeout 5 jo", ["job"]),
        ("send job jo", []),
    ],
)
def test_completion(dispatch, line, offered):
    if "jo" in line:
        finished(dispatch.client, "say a", name="job")
    assert dispatch("complete", "--", *line.split(" ")).out.split() == offered


@pytest.mark.parametrize("command", commands.LISTED)
def test_every_commands_options_complete(dispatch, command):
    assert "--json" in dispatch("complete", "--", command, "--").out


@posix_only
def test_bash_completes_through_the_script(dispatch, shared):
    script = f"""
        dispatch() {{ "$0" -Pm clivet_runtime.commands "$@"; }}
        {json.loads(dispatch("completion", "bash", "--json").out)["script"]}
        COMP_WORDS=(dispatch run codex --tier "" later) COMP_CWORD=4
        $(complete -p dispatch | {shutil.which("awk", path=os.defpath)} '{{print $(NF-1)}}')
        echo "${{COMPREPLY[@]}}"
    """
    argv = [shutil.which("bash", path=os.defpath), "-c", script, sys.executable]
    done = subprocess.run(argv, env=shared.env, capture_output=True, timeout=PATIENCE)
    assert done.stdout == b"read work full\n"
