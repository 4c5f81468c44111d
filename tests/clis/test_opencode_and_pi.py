"""The two optional CLIs, and agents from the configuration."""

import json
import sys
import urllib.error
import urllib.request

import psutil
import pytest

from clivet.scenario.language.loader import load
from clivet_clis.opencode import log as opencode_log
from clivet_clis.pi import log as pi_log
from clivet_runtime import clis, config, render, sessions
from clivet_runtime.agents import drivers, read_only
from clivet_runtime.clis.driver import Launch
from clivet_runtime.clis.events import Damage, Header
from clivet_runtime.errors import DispatchError, UsageError

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="not yet tried on Windows")


def story(lab, cli, status):
    events = sessions.find(cli, status["session"], lab.env).stream()
    return [(e.turn, e.kind, e.status) for e in events if e.kind in ("user", "turn_end")]


@posix_only
@pytest.mark.parametrize("cli", ["opencode", "pi"])
def test_a_read_task_is_held_and_resumes_in_full_with_a_steer(make_lab, cli):
    lab = make_lab(cli)
    client, gate = lab.start_daemon(), lab.gate("work")
    task = client.spawn(cli, "Please run `touch first`.", tier="read")["id"]
    client.settle(task, 240)
    client.send(task, f"Please run `{gate.command}`.", tier="full")
    gate.reach(240)
    if cli == "opencode":
        assert_port_needs_a_password(client)
    assert client.send(task, "Please run `touch second`.")["joined"]
    gate.release()
    status = client.settle(task, 240)
    assert [path.name for path in lab.workspace.glob("[fs]*")] == ["second"]
    assert story(lab, cli, status) == [
        *((1, "user", None), (1, "turn_end", "completed")),
        *((2, "user", None), (2, "user", None), (2, "turn_end", "completed")),
    ]
    assert lab.model.errors == []


def assert_port_needs_a_password(client):
    family = psutil.Process(client.daemon_status()["pid"]).children(recursive=True)
    [place] = [c.laddr for p in family for c in p.net_connections() if c.status == "LISTEN"]
    assert place.ip == "127.0.0.1"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="401") as refusal:
        direct.open(f"http://127.0.0.1:{place.port}/session", timeout=60)
    refusal.value.close()


@posix_only
def test_an_agent_from_the_configuration_queues_a_message_sent_during_a_turn(make_lab):
    lab = make_lab("opencode")
    home = lab.root / "dispatch"
    home.mkdir(0o700, exist_ok=True)
    (home / "config.toml").write_bytes(b'[agents.other]\ncommand = ["opencode", "acp"]\n')
    lab.env["OPENCODE_SERVER_PASSWORD"] = lab.model.key
    client, gate = lab.start_daemon(), lab.gate("work")
    task = client.spawn("other", f"Please run `{gate.command}`.")["id"]
    gate.reach(240)
    assert "is queued" in render.sent(client.send(task, "Please run `echo later`."))
    gate.release()
    status = client.settle(task, 240)
    assert (status["state"], status["turn"]) == ("idle", 2)
    assert "later" in client.result(task)["text"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[agents.x]\ncommand = "x --acp"', "list of words"),
        ("[agents.x]\ncommand = []", "list of words"),
        ('[agents.x]\ncommand = ["bin/x"]', "absolute path"),
        ('[agents."My Agent"]\ncommand = ["x"]', "cannot name an agent"),
        ('[agents.claude]\ncommand = ["x"]', "unknown key 'agents.claude.command'"),
    ],
)
def test_a_faulty_agent_is_refused(tmp_path, text, message):
    (tmp_path / "config.toml").write_text(text, encoding="utf-8")
    with pytest.raises(DispatchError, match=message):
        config.load(tmp_path)


@pytest.mark.parametrize(("agent", "tier"), [("pi", "work"), ("other", "read")])
def test_a_tier_that_cannot_be_enforced_is_refused(tmp_path, monkeypatch, request, agent, tier):
    monkeypatch.setattr(read_only, "possible", lambda: False)
    request.addfinalizer(lambda: drivers.register(config.Config()))
    drivers.register(config.Config(agents={"other": config.AgentConfig(command=["x"])}))
    with pytest.raises(UsageError, match="cannot be enforced"):
        drivers.kind(agent).check(Launch(agent, tmp_path, {}, tier))
    drivers.kind(agent).check(Launch(agent, tmp_path, {}, "full"))


def test_an_optional_cli_is_present_once_it_has_a_home(tmp_path):
    env = {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    assert [cli.name for cli in clis.present(env)] == ["claude", "codex", "grok"]
    (tmp_path / "opencode").mkdir()
    assert clis.present(env)[-1].name == "opencode"


def test_a_scenario_that_uses_what_a_cli_lacks_does_not_apply(tmp_path):
    scenario = {
        "claim": "It delegates.",
        "model": [{"when": "Go", "subagent": "Look."}],
        "steps": [{"spawn": {"name": "child", "prompt": "Go"}}, {"wait": "child"}],
        "expect": [{"log": {"task": "child", "kind": "tool_call"}}],
    }
    (path := tmp_path / "one.yaml").write_text(json.dumps(scenario), encoding="utf-8")
    loaded = load(path)
    obstacles = {cli: loaded.ready_for(cli)[0].obstacle for cli in loaded.header.clis}
    assert obstacles.pop("pi") == "does not apply: Pi has no sub-agents"
    assert set(obstacles.values()) == {None}


def pi_line(role, sent, logged, **more):
    message = {"role": role, "content": "x", "timestamp": sent * 1000, **more}
    return {"type": "message", "timestamp": f"1970-01-01T00:00:0{logged}Z", "message": message}


def opencode_row(role, sent, logged, **more):
    info = {"role": role, "time": {"created": sent, "completed": logged}, **more}
    return {"info": info, "parts": [{"type": "text", "text": "x"}]}


@pytest.mark.parametrize(("sent", "turns"), [(2, [1]), (4, [1, 2])])
@pytest.mark.parametrize(
    ("log", "record", "done"),
    [(pi_log, pi_line, {"stopReason": "stop"}), (opencode_log, opencode_row, {"finish": "stop"})],
)
def test_a_message_sent_during_the_last_response_joins_its_turn(log, record, done, sent, turns):
    records = [
        *(record("user", 1, 1), record("assistant", 1, 3, **done)),
        *(record("user", sent, 4), record("assistant", 5, 6, **done)),
    ]
    events = log.parse([[f"{json.dumps(r)}\n".encode() for r in records]], Header(), Damage())
    assert [event.turn for event in events if event.kind == "turn_end"] == turns
