import contextlib
import os
import signal
import sqlite3
import time

import psutil
import pytest

from clivet.clis.base import McpServer

LEAVE_GROUP = (
    "import os, sys; os.setpgid(0, os.getpgid(os.getppid())); os.execv(sys.argv[1], sys.argv[1:])"
)


@pytest.mark.claim(
    "codex-start-collides",
    "Codex exits at its start if another process holds the database that it has to set up.",
    clis=["codex"],
    topic="lifecycle",
    needs=["slow"],
    timeout=90,
    limits="A lock stands in for a second Codex that sets up the same home at the same moment.",
    controls=[{"set": {"lock": False}, "breaks": "exits"}],
)
def test_start_collides(lab, check, deadline, lock=True):
    def start():
        return lab.run(lab.executable("codex"), "app-server", timeout=deadline.left())

    check.given(start().returncode == 0, "it starts in a home that is its alone")
    (database,) = lab.home.glob(".codex/state_*.sqlite")
    for file in lab.home.glob(".codex/state_*"):
        file.unlink()
    with contextlib.closing(sqlite3.connect(database)) as other:
        if lock:
            other.execute("BEGIN IMMEDIATE")
        ended = start()
    refused = ended.returncode != 0 and "failed to initialize sqlite state runtime" in ended.stderr
    check("exits", refused, f"its exit code was {ended.returncode}")


@pytest.mark.claim(
    "codex-mcp-slows-exit",
    "As it exits, Codex waits 2 s for the process group of an MCP server that has already died.",
    clis=["codex"],
    topic="lifecycle",
    needs=["posix"],
    limits="So dispatch's own server leaves its group, and a task's Codex is killed if it lingers.",
    controls=[{"set": {"leave": True}, "breaks": "waits"}],
    known=[
        {"cli": "codex", "versions": "<0.177.3", "fails": ["waits"], "why": "It exits at once."}
    ],
)
def test_mcp_slows_exit(raw, lab, check, deadline, leave=False):
    stub = lab.mcp_stub("notes", [{"name": "jot"}])
    leaving = McpServer(stub.command, ["-IS", "-c", LEAVE_GROUP, stub.command, *stub.args])
    lab.add_mcp("notes", leaving if leave else stub)
    codex = raw()
    codex.wait("mcpServer/startupStatus/updated", contains='"ready"')
    (server,) = [p for p in psutil.Process(codex.pid).children() if stub.args[1] in words(p)]
    asked = time.monotonic()
    os.kill(codex.pid, signal.SIGTERM)
    deadline.until(lambda: not server.is_running(), "Codex to collect the server")
    check("waits", time.monotonic() - asked >= 2, "it collected the server sooner")


def words(process):
    try:
        return process.cmdline()
    except psutil.NoSuchProcess:
        return []
