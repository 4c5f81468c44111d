"""A user's project in a temporary folder, and clivet run in it as a user would."""

import os
import subprocess
import sys
import sysconfig
import textwrap
import venv
from pathlib import Path

from clivet import builds, locations
from clivet.environment import base_environment
from clivet_reports import store

CHECKOUT = Path(__file__).parents[2]


def install(folder):
    """Install the checkout's wheel in a new environment. Returns its Python and site-packages.

    The dependencies are borrowed, without the editable install's own path entries.
    """
    venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    python = Path(paths["scripts"], Path(sys.executable).name)
    command = [python, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", CHECKOUT]
    subprocess.run(command, check=True, capture_output=True)
    site = Path(paths["purelib"])
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    return python, site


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
        return store.load(self.folder / locations.DEFAULT_EVIDENCE)

    def results(self):
        return {result.id: result for record in self.records() for result in record.results}
