"""What is acknowledged is on the disk, and what cannot be saved is said at once."""

import pytest

from clivet_runtime.errors import DispatchError
from tests.daemon.rig import PATIENCE, emit, running

# What a power cut would leave of the store: its files as they were at the last flush.
COPY_AT_EACH_FLUSH = """
import shutil
from clivet_runtime.daemon import durability
real = durability.flush
def flush(path):
    real(path)
    if path.name.endswith("-wal"):
        shutil.copy(path, path.with_name("flushed"))
        with path.with_name("flushes").open("a") as count:
            count.write("x")
durability.flush = flush
"""

# SQLite refuses every write while the file `full` exists, as it does on a full disk.
FULL_ON_DEMAND = """
import contextlib, os, sqlite3
from clivet_runtime.daemon.store import Store
real = Store.transaction
@contextlib.contextmanager
def transaction(self):
    with real(self):
        yield
        if os.path.exists(os.environ["DISPATCH_HOME"] + "/full"):
            error = sqlite3.OperationalError("database or disk is full")
            error.sqlite_errorcode = sqlite3.SQLITE_FULL
            raise error
Store.transaction = transaction
"""


def test_a_message_is_flushed_before_it_is_acknowledged_and_events_are_not(rig):
    client = rig.start(patch=COPY_AT_EACH_FLUSH)
    tools = [emit("ToolStarted", f"c{number}", "shell", "ls") for number in range(50)]
    id = client.spawn("codex", "\n".join([*tools, "deaf"]))["id"]
    client.until(id, lambda status: status["tool_count"] == len(tools), PATIENCE)
    assert (rig.home / "flushes").read_text() == "x"
    client.send(id, "Mind the gap.")
    assert b"Mind the gap." in (rig.home / "flushed").read_bytes()


def test_a_full_disk_fails_the_task_at_once_and_says_why(rig):
    client = rig.start(patch=FULL_ON_DEMAND)
    id = running(client)
    (rig.home / "full").touch()
    for agent in rig.agents():
        if "puppet.py" in agent.cmdline()[-1]:
            agent.kill()
    for ask in (lambda: client.wait(timeout=PATIENCE), client.inbox, lambda: client.result(id)):
        with pytest.raises(DispatchError, match=r"has failed and stopped: .*the disk is full"):
            ask()
    status = client.settle(id, PATIENCE)
    assert (status["state"], "the disk is full" in status["error"]) == ("failed", True)

    (rig.home / "full").unlink()
    assert client.news(timeout=PATIENCE)["unread"] == 1
    assert client.status(id)["state"] == "failed"
