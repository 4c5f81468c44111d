import json
import os
import sys
from typing import NamedTuple

import pytest

from clivet_runtime import commands
from tests.daemon.rig import Rig
from tests.daemon.world import World


@pytest.fixture
def rig(tmp_path):
    rig = Rig(tmp_path)
    yield rig
    rig.kill()
    rig.client().daemon_stop(force=True)
    assert "Traceback" not in rig.log()


@pytest.fixture
def world():
    world = World()
    yield world
    world.store.close()


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    rig = Rig(tmp_path_factory.mktemp("shared"))
    rig.start()
    yield rig
    rig.kill()
    assert "Traceback" not in rig.log()


@pytest.fixture
def dispatch(shared, monkeypatch, capsys, tmp_path):
    """Runs the command in this process, as a caller that no other test shares."""
    session = os.urandom(4).hex()
    monkeypatch.setattr(os, "environ", shared.env | {"GROK_SESSION_ID": session})
    monkeypatch.chdir(shared.root)

    def run(*argv, stdin=b""):
        (tmp_path / "stdin").write_bytes(stdin)
        with open(tmp_path / "stdin", encoding="utf-8") as file:
            monkeypatch.setattr(sys, "stdin", file)
            return Ran(commands.main(list(argv)), *capsys.readouterr())

    run.client = shared.client(f"grok:{session}")
    return run
