import contextlib
import json
import os
import shlex
import socket
import subprocess

import pytest

from clivet.terminal.ready import PORT_VARIABLE, ReadyGate


@pytest.fixture
def settings(tmp_path):
    return tmp_path / "cli" / "settings.json"


@pytest.fixture
def gate(tmp_path, settings):
    with contextlib.closing(ReadyGate(tmp_path / "it's here")) as gate:
        gate.install(settings)
        yield gate


def call(env, line):
    with socket.create_connection(("127.0.0.1", int(env[PORT_VARIABLE]))) as connection:
        connection.sendall(line + b"\n")


def fire(gate, env):
    system = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
    return subprocess.run(shlex.split(gate.command), env=system | env, capture_output=True)


def test_the_hook_opens_an_armed_gate(gate, settings):
    env = gate.open()
    assert (gate.preflight(settings, env), gate.called()) == (None, False)
    fire(gate, env)
    assert gate.called()


def test_the_hook_is_silent_when_nobody_listens(gate):
    env = gate.open()
    gate.close()
    for done in (fire(gate, env), fire(gate, {})):
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_only_the_current_token_is_accepted(gate):
    gate.open()
    old = gate.token_file.read_bytes()
    env = gate.open()
    current = gate.token_file.read_bytes()
    for wrong in (b"", old, current[:-1], b"\xff" * 1000):
        call(env, wrong)
        assert not gate.called()
    call(env, current)
    assert gate.called()


def test_an_old_hook_that_could_not_be_replaced_fails_the_preflight(gate, settings, monkeypatch):
    gate.command += " --newer"

    def refuse(*_, **__):
        raise PermissionError

    with monkeypatch.context() as patch:
        patch.setattr(type(settings), "write_text", refuse)
        gate.install(settings)
    env = gate.open()
    assert gate.preflight(settings, env) == "the settings do not hold the current hook"
    gate.install(settings)
    assert gate.preflight(settings, env) is None


def test_installing_keeps_the_users_hooks_and_adds_ours_once(gate, settings):
    theirs = {"hooks": [{"type": "command", "command": "true"}]}
    settings.write_text("\ufeff" + json.dumps({"hooks": {"SessionStart": [theirs]}}), "utf-8")
    for suffix in (" old", " new"):
        gate.command += suffix
        gate.install(settings)
    groups = json.loads(settings.read_bytes())["hooks"]["SessionStart"]
    assert [group["hooks"][0]["command"] for group in groups] == ["true", gate.command]


@pytest.mark.parametrize("text", ["{", "[]", '{"hooks": {"SessionStart": 1}}', '{"hooks": null}'])
def test_settings_that_make_no_sense_are_left_alone(gate, settings, text):
    settings.write_text(text)
    gate.install(settings)
    assert gate.preflight(settings, gate.open()) is not None
    assert settings.read_text() == text


@pytest.mark.parametrize("fault", ["old", "malformed", "missing", "folder"])
def test_a_bad_token_file_fails_the_preflight(gate, settings, fault):
    gate.open()
    old = gate.token_file.read_bytes()
    env = gate.open()
    gate.token_file.unlink()
    if fault == "folder":
        gate.token_file.mkdir()
    elif fault != "missing":
        gate.token_file.write_bytes(old if fault == "old" else b"\xff\x00")
    assert gate.preflight(settings, env) == "the token file does not hold the current token"


def test_a_token_that_cannot_be_written_revokes_the_old_one(gate, settings):
    env = gate.open()
    call(env, gate.token_file.read_bytes())
    gate.token_file.unlink()
    gate.token_file.mkdir()
    assert gate.open() == {}
    assert not gate.called()
    assert gate.preflight(settings, env) == "no token could be written"
