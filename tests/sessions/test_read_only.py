import hashlib
import json
import os
import subprocess
import sys
from contextlib import closing

import pytest

from tests.sessions import goals
from tests.sessions.homes import story

# Runs every command in one process that cannot start another. A follower is stopped, as by
# Ctrl-C, when it first waits.
_GUARDED = """
import json, sys, time
from clivet_runtime.commands import main

def audit(event, arguments):
    starts = ("subprocess.", "os.exec", "os.fork", "os.posix_spawn", "os.spawn", "os.system")
    if event.startswith((*starts, "socket.connect", "_winapi.CreateProcess")):
        raise SystemExit(f"it tried {event}")

def interrupt(seconds):
    raise KeyboardInterrupt

sys.addaudithook(audit)
time.sleep = interrupt
print([main(["sessions", *words]) for words in json.loads(sys.argv[1])], file=sys.stderr)
"""


def snapshot(top):
    def facts(path):
        status = path.stat()
        content = hashlib.sha256(path.read_bytes()).digest() if path.is_file() else None
        return content, status.st_size, status.st_mode, status.st_mtime_ns, status.st_ctime_ns

    return {path: facts(path) for path in (top, *top.rglob("*"))}


@pytest.mark.parametrize("codex_runs", [True, False])
def test_no_command_changes_the_home_or_starts_a_process(user, codex_runs):
    commands = [["list"], ["list", "story", "--active-within", "1h"], ["goals"], ["liveness"]]
    for home in user.homes.values():
        session = story(home).id
        commands += [["read", session], ["read", session, "--all"], ["liveness", session]]
    stopped = [["read", session, "--follow"], ["liveness", "--nudge"]]
    with closing(goals.create(user.homes["codex"])) as database:
        goals.add(database, story(user.homes["codex"]).id, "active")
        if not codex_runs:
            database.close()
        before = snapshot(user.path)
        done = subprocess.run(
            [sys.executable, "-c", _GUARDED, json.dumps(commands + stopped)],
            env=os.environ,
            capture_output=True,
            encoding="utf-8",
        )
        assert snapshot(user.path) == before
    assert done.stderr.splitlines()[-1] == str([0] * len(commands) + [130, 1])
    assert "Ship it" in done.stdout
