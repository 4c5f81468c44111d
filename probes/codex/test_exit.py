import os
import signal
import time

import psutil
import pytest

from clivet.clis.base import McpServer

LEAVE_GROUP = (
    "import os, sys; os.setpgid(0, os.getpgid(os.getppid())); os.execv(sys.argv[1], sys.argv[1:])"
)


@pytest.mark.claim(
    "codex-mcp-slows-exit",
    "As it exits, Codex waits 2 s for the process group of an MCP server that has already died.",
    clis=["codex"],
    topic="lifecycle",
    needs=["posix"],
    limits="So dispatch's own server leaves its group, and a task's Codex is killed if it lingers.",
    controls=[{"set": {"leave": True}, "breaks": "waits"}],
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
