"""A user's project in a temporary folder, and clivet run in it as a user would."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

from clivet import builds
from clivet.lab.environment import base_environment
from clivet_reports import store


class Project:
    def __init__(self, folder, files=None, python=sys.executable):
        self.folder, self.python = Path(folder), python
        self.env = base_environment(self.folder / "home")
        self.env |= {"CLIVET_CACHE": str(builds.cache_directory()), "COLUMNS": "200"}
        self.env |= {name: os.environ[name] for name in ("CLIVET_LABS",) if name in os.environ}
        for name, text in (files or {}).items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(textwrap.dedent(text).lstrip("\n").encode())

    def start(self, *words, **options):
        return subprocess.Popen(
            [self.python, "-m", *map(str, words)],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            **options,
        )

    def run(self, *words):
        """The exit code and all that was printed."""
        with self.start(*words) as process:
            output = process.communicate(timeout=600)[0]
        return process.returncode, output

    def records(self):
        return store.load(self.folder / store.DEFAULT_STORE)

    def results(self):
        return {result.id: result for record in self.records() for result in record.results}
