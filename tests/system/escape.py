"""Leaves orphans that try to get away, prints their ids and its own, and waits for a line.

Each argument is one orphan, as words joined by `+`: `plain`, `session` (a session or console of
its own), `blank` (an empty environment) and `stubborn` (it ignores SIGTERM and SIGHUP).
"""

import os
import subprocess
import sys

PYTHON = [sys.executable, "-IS", "-c"]
ORPHAN = """
import os, signal, sys, time
if "stubborn" in sys.argv[1] and os.name != "nt":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
print(os.getpid(), flush=True)
time.sleep(600)
"""


def leave_orphan(way):
    options = {}
    if "blank" in way:
        options["env"] = {name: os.environ[name] for name in ["SYSTEMROOT"] if name in os.environ}
    if "session" in way and os.name == "nt":
        options["creationflags"] = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    elif "session" in way:
        options["start_new_session"] = True
    subprocess.Popen([*PYTHON, ORPHAN, way], stdin=subprocess.DEVNULL, **options)


if sys.argv[1] == "--parent":
    for way in sys.argv[2:]:
        leave_orphan(way)
else:
    argv = [sys.executable, "-IS", __file__, "--parent", *sys.argv[1:]]
    parent = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    orphans = [int(parent.stdout.readline()) for _ in sys.argv[1:]]
    parent.wait()
    print(os.getpid(), *orphans, flush=True)
    sys.stdin.readline()
