"""What only a real CLI's session log, model list or tools can show about the daemon."""

import json
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

import pytest

from clivet.model import Hold, Mcp, Response, Rule, Say, Shell, Tool, Usage
from clivet_runtime import sandbox, sessions
from clivet_runtime.client import Client
from clivet_runtime.errors import DispatchError, UsageError
from tests.daemon.rig import PATIENCE, kinds
from tests.drivers.test_options import FLAGS, last_request, png


def test_a_session_that_someone_else_continued_is_detached(make_lab, each_cli):
    lab = make_lab(each_cli)
    client = lab.start_daemon()
    id = client.spawn(each_cli, "one", tier="full")["id"]
    client.settle(id, PATIENCE)
    client.daemon_stop()

    # The other writer is a daemon with a copy of the store.
    elsewhere = lab.root / "elsewhere"
    elsewhere.mkdir()
    (elsewhere / "store.sqlite").write_bytes(store_of(client).read_bytes())
    other = Client(elsewhere, lab.env)
    other.send(id, "two")
    assert other.settle(id, PATIENCE)["turn"] == 2
    other.daemon_stop()

    client = lab.start_daemon()
    with pytest.raises(DispatchError, match="someone else has added a turn"):
        client.send(id, "three")
    assert kinds(client.inbox()) == ["result", "detached"]


def test_turns_that_finished_as_the_daemon_died_are_still_delivered(make_lab, each_cli):
    lab = make_lab(
        each_cli, rules=[Rule(lambda it: Say(f"answer {it['n']}"), when=r"question (?P<n>\d)")]
    )
    client = lab.start_daemon()
    lost, saved = (client.spawn(each_cli, "question 1", tier="full")["id"] for _ in range(2))
    for id in (lost, saved):
        client.settle(id, PATIENCE)
    client.send(lost, "question 2")
    client.settle(lost, PATIENCE)
    client.daemon_stop()
    with closing(sqlite3.connect(store_of(client))) as db, db:
        db.execute("UPDATE tasks SET working = 1")
        db.execute("UPDATE tasks SET state = 'running' WHERE id = ?", (lost,))
        for table in ("results", "mail"):
            db.execute(f"DELETE FROM {table} WHERE task = ?", (lost,))

    items = lab.start_daemon().inbox()["items"]
    results = [(each["task"], each["data"]["text"]) for each in items if each["kind"] == "result"]
    assert results == [(saved, "answer 1"), (lost, "answer 1"), (lost, "answer 2")]


def recovered(lab, id):
    """The results after a crash that came just before the daemon heard of the last turn's end."""
    client = lab.client()
    client.settle(id, PATIENCE)
    client.inbox()
    client.daemon_stop()
    with closing(sqlite3.connect(store_of(client))) as db, db:
        db.execute("UPDATE tasks SET working = 1, state = 'running'")
        db.execute("DELETE FROM results WHERE turn = (SELECT turn FROM tasks)")
    items = lab.start_daemon().inbox()["items"]
    return [each["data"]["text"] for each in items if each["kind"] == "result"]


def test_the_last_turn_of_a_sandboxed_task_is_recovered_too(make_lab, each_cli):
    lab = make_lab(each_cli)
    if reason := sandbox.unavailable(lab.env):
        pytest.skip(reason)
    id = lab.start_daemon().spawn(each_cli, "hello", tier="full", sandbox=True)["id"]
    assert recovered(lab, id) == ["Done."]


def test_an_earlier_turn_that_the_log_does_not_show_hides_no_later_one(make_lab):
    lab = make_lab("claude", rules=[Rule(Say("at last"), when="speak"), Rule(Say(""))])
    client = lab.start_daemon()
    id = client.spawn("claude", "hush", tier="full")["id"]
    assert client.settle(id, PATIENCE)["state"] == "idle"
    client.send(id, "speak")
    assert recovered(lab, id) == ["at last"]


def test_a_recovered_result_holds_every_answer_of_its_turn(make_lab):
    rules = [Rule(Say("second"), when="steer"), Rule(Hold("model", Say("first")))]
    lab = make_lab("grok", rules=rules)
    client = lab.start_daemon()
    id = client.spawn("grok", "begin", tier="full")["id"]
    lab.gate("model").reach(PATIENCE)
    client.send(id, "steer", accept_within=PATIENCE)
    lab.gate("model").release(PATIENCE)
    assert recovered(lab, id) == ["first\n\nsecond"]


@pytest.mark.parametrize(("heard", "state"), [(False, "idle"), (True, "failed")])
def test_a_missing_session_is_started_afresh_only_if_it_never_held_anything(make_lab, heard, state):
    lab = make_lab("claude")
    client = lab.start_daemon()
    id = client.spawn("claude", "one", tier="full")["id"]
    client.settle(id, PATIENCE)
    with closing(sqlite3.connect(store_of(client))) as db, db:
        db.execute("UPDATE tasks SET session = ?, heard = ?", (str(uuid.uuid4()), heard))
    client.send(id, "two")
    assert client.settle(id, PATIENCE)["state"] == state


def test_an_unknown_model_is_refused_with_the_list_and_leaves_no_task(make_lab, each_cli):
    lab = make_lab(each_cli)
    client = lab.start_daemon()
    (default,) = (model["id"] for model in client.models(each_cli) if model["default"])
    with pytest.raises(UsageError, match=default):
        client.spawn(each_cli, "hello", model="no-such-model")
    assert client.tasks()["tasks"] == []


def test_a_codex_task_asks_through_its_tool_and_gets_the_reply(make_lab):
    ask = Rule(Mcp("dispatch", "ask", {"question": "Which port?"}), when="find out")
    lab = make_lab("codex", rules=[ask, Rule(Say("got it"), when="8080")])
    client = lab.start_daemon()
    id = client.spawn("codex", "find out", tier="read")["id"]
    status = client.settle(id, PATIENCE)
    assert status["state"] == "waiting"
    client.reply(status["questions"][0]["id"], "8080")
    assert client.settle(id, PATIENCE)["state"] == "idle"
    assert client.result(id)["body"] == "got it"


def test_a_message_that_codex_refuses_is_handed_back_and_sinks_nothing_else(make_lab):
    lab = make_lab("codex")
    client, gate, too_long = lab.start_daemon(), lab.gate("work"), "word " * 300_000
    id = client.spawn("codex", too_long, tier="full")["id"]
    assert client.settle(id, PATIENCE)["state"] == "failed"
    (item,) = client.inbox()["items"]
    assert "maximum length" in item["text"]
    assert Path(item["data"]["path"]).read_text(encoding="utf-8") == too_long

    client.send(id, f"Please run `{gate.command}`.")
    gate.reach(PATIENCE)
    with pytest.raises(DispatchError, match="maximum length"):
        client.send(id, too_long, accept_within=PATIENCE)
    gate.release(PATIENCE)
    assert client.settle(id, PATIENCE)["state"] == "idle"
    assert kinds(client.inbox()) == ["refused", "result"]


def test_gc_spares_a_sandboxed_task_until_it_has_landed(make_lab):
    lab = make_lab("grok")
    if reason := sandbox.unavailable(lab.env):
        pytest.skip(reason)
    client = lab.start_daemon()
    id = client.spawn("grok", "Please run `touch made`.", tier="full", sandbox=True)["id"]
    client.settle(id, PATIENCE)
    client.inbox()
    assert client.gc() == []
    assert lab.run("dispatch", "land", id).returncode == 0
    assert client.gc() == [id]
    assert lab.path("made").exists()
    assert not Path(client.home, "tasks", id).exists()


def test_run_takes_every_option_and_a_fork_carries_on_from_it(make_lab, each_cli):
    say = Tool("StructuredOutput", {"n": 1}) if each_cli == "claude" else Say('{"n": 1}')
    rules = [Rule(Response([say], usage=Usage(100, 20)), when="Judge"), Rule(Say("forked"))]
    lab = make_lab(each_cli, rules=rules)
    client = lab.start_daemon()
    lab.write("n.json", {"type": "object", "properties": {"n": {"type": "integer"}}})
    lab.write("shot.png", png())
    options = "--name first --tier read --schema n.json --attach shot.png --instructions Be-terse"
    flags = "--flags", " ".join(FLAGS[each_cli])
    done = lab.run("dispatch", "run", each_cli, *options.split(), *flags, "Judge", input="piped")
    assert (done.returncode, json.loads(done.stdout or "0")) == (0, {"n": 1}), done.stderr
    request = last_request(lab)
    assert "Judge\n\npiped" in request.text and "Be-terse" in request.text
    assert "iVBOR" in json.dumps(request.body)
    first = client.settle("first", PATIENCE)
    assert (first["usage"]["total_tokens"], first["turn_usage"]["output_tokens"]) == (120, 20)
    assert bool(first["usage"]["cost_usd"]) == (each_cli == "claude")

    log = sessions.find(each_cli, first["session"], lab.env).path
    before = log.read_bytes()
    fork = client.run(each_cli, "And now?", fork=first["session"][:-2], tier="read")
    assert (fork["body"], fork["usage"]["total_tokens"]) == ("forked", 15)
    assert "Judge" in last_request(lab).text and log.read_bytes() == before
    client.gc(tasks=["first"])
    assert recovered(lab, fork["id"]) == ["forked"]


def test_a_budget_stops_a_turn_that_would_not_end(make_lab, each_cli):
    lab = make_lab(each_cli, rules=[Rule(Response([Shell("sleep 0.2")], usage=Usage(400, 100)))])
    lab.start_daemon()
    done = lab.run("dispatch", "run", each_cli, "--tier=full", "--max-tokens=1k", "--json", "Go")
    outcome = json.loads(done.stdout)
    assert (done.returncode, outcome["status"]) == (1, "interrupted")
    assert 1000 <= outcome["usage"]["total_tokens"] <= 1500


def store_of(client):
    return Path(client.home, "store.sqlite")
