"""A daemon of the test's own, whose agents are puppets."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import psutil

from clivet_runtime.client import Client

PATIENCE = 60
_NEEDED_BY_WINDOWS = ("SYSTEMROOT", "PATHEXT")


class Rig:
    def __init__(self, root):
        self.root = root
        self.home = root / "data"
        self.home.mkdir()
        self.env = {
            "HOME": str(root),
            "PATH": str(root / "empty"),
            "DISPATCH_HOME": str(self.home),
            **{f"DISPATCH_{name}_PATH": sys.executable for name in ("CLAUDE", "CODEX", "GROK")},
            **{name: os.environ[name] for name in _NEEDED_BY_WINDOWS if name in os.environ},
        }
        self.process = None

    def launch(self, config="", idle_secs=600, patch="", **variables):
        """Returns what the daemon printed before it was ready or exited."""
        (self.home / "config.toml").write_text(config, encoding="utf-8")
        script = Path(__file__).with_name("puppet_daemon.py")
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-W", "error", script, self.home, str(idle_secs), patch],
            env=self.env | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        with self.process.stdout as printed:
            return printed.read()

    def start(self, *arguments, **options):
        assert self.launch(*arguments, **options) == ""
        return self.client()

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def agents(self):
        """All that runs below the daemon, but for its one spare keeper."""
        below = psutil.Process(self.process.pid).children(recursive=True)
        for process in below if sys.platform != "win32" else ():
            with contextlib.suppress(psutil.NoSuchProcess):
                if process.ppid() == self.process.pid and not process.children():
                    return [each for each in below if each != process]
        return below

    def client(self, caller=None, **variables):
        return Client(env=self.env | variables, cwd=self.root, caller=caller, start=False)

    def inside(self, task, caller=None):
        return self.client(caller, DISPATCH_TASK_ID=task)

    def run(self, *argv, env=None, **options):
        """The `dispatch` command. With no daemon running it starts a real one."""
        return subprocess.run(
            [sys.executable, "-P", "-m", "clivet_runtime.commands", *argv],
            env=self.env | (env or {}),
            cwd=self.root,
            capture_output=True,
            timeout=PATIENCE,
            **{"input": "", "encoding": "utf-8"} | options,
        )

    def log(self):
        path = self.home / "daemon.log"
        return path.read_text(encoding="utf-8") if path.exists() else ""


def finished(client, text, **options):
    """Spawn a task and wait until it has stopped."""
    id = client.spawn("codex", text, **options)["id"]
    client.settle(id, PATIENCE)
    return id


def running(client, text="hold", **options):
    """Spawn a task and wait until it is in its turn and has read its prompt."""
    id = client.spawn("codex", f"{emit('ToolStarted', 'c1', 'shell', 'ls')}\n{text}", **options)[
        "id"
    ]
    client.until(id, lambda status: status["tool_count"], PATIENCE)
    return id


def emit(*signal):
    """The puppet's order to send a signal."""
    return f"emit {json.dumps(signal)}"


def kinds(batch):
    return [item["kind"] for item in batch["items"]]
