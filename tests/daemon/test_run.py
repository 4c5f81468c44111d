"""`dispatch run`, schemas, budgets and the async client, with the puppet as the agent."""

import asyncio
import contextlib
import inspect
import json
import re
import signal
import socket
import subprocess
import sys

import pytest

from clivet.deadline import Deadline
from clivet.terminal.console import Console
from clivet_runtime.async_client import AsyncClient
from clivet_runtime.client import Client
from clivet_runtime.daemon import structured
from clivet_runtime.errors import DispatchError, TaskFailed, UsageError
from tests.daemon.rig import PATIENCE, emit, kinds, running

COMMAND = [sys.executable, "-Pm", "clivet_runtime.commands"]
NUMBERED = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and a pty")


def only_task(client):
    (task,) = client.tasks()["tasks"]
    return task


def test_the_answer_alone_is_printed_whole_and_nothing_is_left_to_collect(dispatch):
    answer = f"start \x1b[1m</result> {'word ' * 20_000}end"
    assert dispatch("run", "codex", f"say {json.dumps(answer)}") == (0, answer + "\n", "")
    assert dispatch("inbox").code == 4


@pytest.mark.parametrize(
    ("argv", "status", "cause"),
    [
        (["fail no luck"], "failed", "no luck"),
        (["exit 3"], "failed", "the last words"),
        (["hold", "--timeout", "1"], "interrupted", "time limit"),
        (["--max-tokens", "1k", f"{emit('Usage', 900, 100)}\nhold"], "interrupted", "budget"),
    ],
)
def test_a_failure_exits_1_with_its_cause(dispatch, argv, status, cause):
    ran = dispatch("run", "codex", *argv)
    assert (ran.code, ran.out, cause in ran.err) == (1, "", True)
    assert only_task(dispatch.client)["state"] == status
    assert dispatch("inbox").code == 4


def test_json_gives_the_outcome_of_a_failure_too(dispatch):
    ran = dispatch("run", "codex", "fail no luck", "--json")
    assert (ran.code, ran.objects[0]["status"], ran.objects[0]["cause"]) == (1, "failed", "no luck")


def test_with_nobody_there_requests_and_questions_are_refused_at_once_and_named(dispatch, shared):
    ran = dispatch("run", "codex", "need rm -rf build")
    assert (ran.code, ran.out.startswith("denied: Nobody")) == (0, True)
    assert "shell: rm -rf build" in ran.err

    routes = []

    def ask_once(status):
        if status["tool_count"] and not routes:
            routes.append(shared.inside(status["id"]).ask("Which port?")["route"])
            dispatch.client.send(status["id"], "say 80")

    holding = f"{emit('ToolStarted', 'c', 'shell', 'ls')}\nhold"
    outcome = dispatch.client.run("codex", holding, progress=ask_once)
    assert (outcome["body"], routes[0].startswith("Nobody")) == ("80", True)
    assert outcome["notices"] == ["Nobody was there to answer: Which port?"]


def test_no_other_command_of_the_caller_takes_what_a_run_waits_for(dispatch):
    def approve(request):
        assert dispatch.client.wait()["news"] == dispatch.client.inbox()["items"] == []
        return request["data"]["text"] == "ls"

    assert dispatch.client.run("codex", "need ls", approve=approve)["body"] == "allowed"


def test_a_result_that_could_not_be_written_stays_in_the_inbox(dispatch):
    with pytest.raises(ZeroDivisionError):
        dispatch.client.run("codex", "say kept", write=lambda _: 1 / 0)
    assert dispatch.client.inbox()["items"][0]["data"]["text"] == "kept"


@posix_only
@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_the_task_ends_with_the_command(dispatch, shared, name, code):
    argv = [*COMMAND, "run", "--caller", dispatch.client.caller, "codex", "hold"]
    with subprocess.Popen(argv, env=shared.env, stdin=subprocess.DEVNULL) as command:
        while not dispatch.client.tasks()["tasks"]:
            dispatch.client.news(timeout=0.05)
        id = only_task(dispatch.client)["id"]
        dispatch.client.until(id, lambda status: status["turn"], PATIENCE)
        command.send_signal(getattr(signal, name))
    assert command.returncode == code
    status = dispatch.client.status(id) if code == 130 else dispatch.client.settle(id, PATIENCE)
    assert (status["state"], status["process"]) == ("cancelled", False)


@posix_only
def test_a_terminal_is_asked_though_the_prompt_was_piped(dispatch, shared):
    line = 'printf "%s\\n" "$0" | "$@" > answer.txt'
    argv = [*COMMAND, "run", "--caller", dispatch.client.caller, "codex"]
    terminal = Console(["/bin/sh", "-c", line, "need rm \x1b[2J", *argv], shared.root, shared.env)

    def shows(pattern):
        Deadline(PATIENCE).until(lambda: re.search(pattern, terminal.screen()), pattern)

    with contextlib.closing(terminal):
        shows(r"Allow it\? \[y/N]")
        assert "  rm \ufffd[2J" in terminal.screen()
        shared.inside(only_task(dispatch.client)["id"]).ask("Which port?")
        terminal.write("y\n")
        shows(r"(?s)Which port\?.*Your answer:")
        terminal.write("say 8080\n")
        shows("completed")
        Deadline(PATIENCE).until(lambda: not terminal.alive, "the command to end")
    assert (shared.root / "answer.txt").read_text(encoding="utf-8") == "8080\n"


def test_a_schema_gives_its_json_or_a_failure(dispatch, tmp_path):
    (schema := tmp_path / "schema.json").write_text(json.dumps(NUMBERED), encoding="utf-8-sig")
    assert dispatch("run", "codex", f"--schema={schema}", 'say {"n": 1}').out == '{"n": 1}\n'
    assert dispatch.client.run("codex", 'say {"n": 2}', schema=NUMBERED)["value"] == {"n": 2}
    with pytest.raises(TaskFailed, match=r"not of type .integer. \(at /n\)") as raised:
        dispatch.client.run("codex", 'say {"n": "2"}', schema=NUMBERED, name="wrong")
    assert (raised.value.outcome["body"], raised.value.outcome["value"]) == ('{"n": "2"}', None)
    dispatch.client.send("wrong", "say {}")
    assert "required" in dispatch.client.settle("wrong", PATIENCE)["error"]


@pytest.mark.parametrize(
    ("answer", "kept", "problem"),
    [
        (' {"n": 1}\n', '{"n": 1}', None),
        ('```JSON\r\n{"n": 1}\r\n```\n', '{"n": 1}', None),
        ('Here it is: {"n": 1}', None, "not JSON"),
        ("", None, "not JSON"),
        ('{"n": 1, "x": NaN}', None, "NaN"),
        ('{"n": 1, "x": 1e999}', None, "finite"),
        ('{"n": "a", "n": 1}', None, "twice"),
        ('{"n": true}', None, "integer"),
        pytest.param("[" * 200_000, None, "not JSON", id="deep"),
    ],
)
def test_an_answer_is_read_strictly(answer, kept, problem):
    text, cause = structured.checked(NUMBERED, answer)
    assert text == (kept or answer)
    assert cause is None if problem is None else problem in cause


def test_a_recursive_schema_neither_crashes_nor_holds_its_caller(monkeypatch):
    tree = {"items": {"$ref": "#"}}
    assert structured.checked(tree, "[" * 100 + "]" * 100)[1] is None
    assert "100 levels" in structured.checked(tree, "[" * 101 + "]" * 101)[1]
    monkeypatch.setattr(structured, "CHECK_SECS", 0.5)
    doubling = {"type": "array", "anyOf": [tree, tree | {"minItems": 1}]}
    assert structured.checked(doubling, "[" * 90 + "1" + "]" * 90)[1]


def test_a_bad_schema_is_refused_and_its_references_are_never_followed(dispatch, tmp_path):
    (local := tmp_path / "other.json").write_text("{}", encoding="utf-8")
    with socket.create_server(("127.0.0.1", 0)) as server:
        remote = f"http://127.0.0.1:{server.getsockname()[1]}/s.json"
        for schema in (
            {"$ref": remote},
            {"$schema": remote},
            {"$ref": local.as_uri()},
            {"$ref": "#/$defs/missing"},
            {"type": "text"},
            "[]",
            "{",
            '{"not":' * 5000 + "{}" + "}" * 5000,
        ):
            with pytest.raises(UsageError, match="schema"):
                dispatch.client.run("codex", "hello", schema=schema)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert dispatch.client.tasks()["tasks"] == []


def test_usage_includes_children_and_a_budget_stops_them_all(dispatch, shared):
    client = dispatch.client
    parent = running(client, f"{emit('Usage', 300, 100, 200)}\nhold", max_tokens=1000)
    child = running(shared.inside(parent), f"{emit('Usage', 90, 10, 0, 0.25)}\nhold")
    used = client.until(parent, lambda it: it["usage"]["total_tokens"] == 500, PATIENCE)["usage"]
    assert (used["cached_tokens"], used["cost_usd"], used["unpriced_tokens"]) == (200, 0.25, 400)
    assert "500 of 1.0k tokens, $0.25+" in dispatch("status", parent).out

    client.send(child, f"{emit('Usage', 500, 0)}\nhold")
    assert [client.settle(id, PATIENCE)["state"] for id in (parent, child)] == ["interrupted"] * 2
    for id in (parent, child):
        assert "--max-tokens" in dispatch("send", id, "go on").err
    dispatch(
        "send", parent, "--max-tokens=2k", f"{emit('Usage', 6, 1)}\n{emit('Usage', 0, 0, 0, 1)}"
    )
    status = client.settle(parent, PATIENCE)
    assert (status["state"], status["usage"]["total_tokens"]) == ("idle", 1007)
    turn = client.result(parent)["usage"]
    assert (turn["total_tokens"], turn["cost_usd"], turn["unpriced_tokens"]) == (7, 1, 0)


def test_an_attachment_is_kept_as_it_was_until_the_model_has_read_it(dispatch, tmp_path):
    (file := tmp_path / "notes.txt").write_text("first", encoding="utf-8")
    assert dispatch("run", "codex", "--attach", str(file), "See").out == "See\nnotes.txt: first\n"
    id = running(dispatch.client, "deaf")
    dispatch("send", id, "Also", "--attach", str(file))
    dispatch("cancel", id)
    file.write_bytes(b"x" * (10 * 2**20 + 1))
    assert "20 MiB" in dispatch("send", id, "x", f"--attach={file}", f"--attach={file}").err
    dispatch("send", id, "again")
    dispatch.client.settle(id, PATIENCE)
    assert dispatch.client.result(id)["body"] == "Also\n\nagain\nnotes.txt: first"


def test_flags_are_checked_again_when_the_tier_drops(dispatch):
    assert "loosen" in dispatch("run", "codex", "--tier=read", "--flags", "--loosen", "x").err
    assert dispatch("run", "codex", "--name=a", "--flags", "-x 'y z' --loosen", "x").code == 0
    assert "loosen" in dispatch("send", "a", "--tier=read", "x").err


def test_a_name_is_free_once_its_task_is_finished_and_collected(dispatch):
    first = running(dispatch.client, name="job")
    assert "not finished" in dispatch("spawn", "codex", "--name=job", "x").err
    dispatch.client.send("job", "say one")
    dispatch.client.settle("job", PATIENCE)
    assert "dispatch inbox job" in dispatch("spawn", "codex", "--name=job", "x").err
    dispatch("result", "job")
    for answer in ("two", "three"):
        assert dispatch("run", "codex", "--name=job", answer).out == f"{answer}\n"
        assert dispatch.client.result("job", force=True)["body"] == answer
    assert dispatch.client.result(first, force=True)["body"] == "one"


def test_the_async_client_has_every_method():
    names = [name for name in vars(Client) if name[0] != "_"]
    assert len(names) > 20
    assert all(inspect.iscoroutinefunction(getattr(AsyncClient, name)) for name in names)


def test_async_calls_wait_side_by_side_and_cancel_their_tasks(dispatch, shared):
    client = AsyncClient(env=shared.env, cwd=shared.root, caller=dispatch.client.caller)

    async def main():
        together, asked = asyncio.Barrier(8), asyncio.Event()

        async def approve(request):
            await together.wait()
            return True

        async def hang(request):
            asked.set()
            await asyncio.Future()

        runs = [client.run("codex", "need x", approve=approve) for _ in range(8)]
        assert {each["body"] for each in await asyncio.gather(*runs)} == {"allowed"}
        stuck = asyncio.create_task(client.run("codex", "need x", approve=hang, name="stuck"))
        waiting = asyncio.create_task(client.news())
        await asked.wait()
        for call in (stuck, waiting):
            call.cancel()
            with pytest.raises(asyncio.CancelledError):
                await call
        assert (await client.status("stuck"))["state"] == "cancelled"
        assert kinds(await client.inbox()) == []
        with pytest.raises(DispatchError, match="no task"):
            await client.status("nobody")

    asyncio.run(asyncio.wait_for(main(), PATIENCE))
