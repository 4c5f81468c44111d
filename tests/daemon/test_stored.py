"""A store that an earlier release left. Each folder of `stored/` is one format, from a real run."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from clivet_runtime.daemon import database, schema
from tests.daemon.rig import PATIENCE


@pytest.mark.parametrize("version", range(1, schema.FORMAT + 1))
def test_its_tasks_results_and_unread_input_are_all_there(rig, version):
    stored = Path(__file__).with_name("stored") / str(version)
    shutil.copytree(stored / "tasks", rig.home / "tasks")
    with closing(sqlite3.connect(rig.home / database.FILE)) as db:
        db.executescript((stored / "store.sql").read_text(encoding="utf-8"))
        db.executescript(f"UPDATE tasks SET cwd = '{rig.root}', updated = strftime('%s')")
    before = (rig.home / database.FILE).read_bytes()
    assert "(finished)" in rig.run("top", "--all").stdout
    assert (rig.home / database.FILE).read_bytes() == before
    client = rig.start()

    assert [client.status(name)["state"] for name in ("finished", "cancelled")] == [
        "idle",
        "cancelled",
    ]
    assert "plover\n</result>" in client.inbox()["text"]
    client.send("cancelled", "Go on.")
    client.settle("cancelled", PATIENCE)
    attached = "" if version == 1 else "\nnote.txt: kept"
    assert client.result("cancelled")["body"] == f"Mind the gap.\n\nGo on.{attached}"
    assert client.status("finished")["usage"]["total_tokens"] == {1: 0, 2: 30}[version]
    assert client.status("finished")["max_tokens"] == {1: None, 2: 1_000_000}[version]
