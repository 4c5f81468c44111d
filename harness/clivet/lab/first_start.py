"""What a build sets up at its first start. It is made once, and copied for each scenario."""

import contextlib
import os
import shutil
import sqlite3
from pathlib import Path

lazy from filelock import FileLock

from clivet import clis
from clivet.builds import Build
from clivet.lab.lab import Lab
from clivet_runtime import sessions

_FOLDER = "clivet-first-start"


def copy_into(lab: Lab) -> None:
    """Call this once the scenario's own files are in place, and before any CLI starts."""
    for cli, build in lab.builds.items():
        patterns = clis.setup(cli).first_start_files
        if not (patterns and build.folder and os.access(build.folder, os.W_OK)):
            continue
        # Only a first start takes stock of the sessions that are there.
        if _found(lab.home, patterns) or sessions.home(cli, lab.env).sessions():
            continue
        saved = build.folder / _FOLDER
        if not saved.exists():
            _make(build, saved)
        _copy(saved, patterns, lab.home)


def _make(build: Build, saved: Path) -> None:
    setup, partial = clis.setup(build.cli), saved.with_suffix(".new")
    with FileLock(saved.with_suffix(".lock")):
        if saved.exists():
            return
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        with Lab([build]) as lab:
            # A build that cannot start gets an empty folder, and its cells then say what is wrong.
            if lab.run(lab.executable(build.cli), *setup.first_start_arguments).returncode == 0:
                _copy(lab.home, setup.first_start_files, partial)
        for database in partial.rglob("*.sqlite"):  # Or each start would replay its log.
            with contextlib.closing(sqlite3.connect(database)) as db:
                db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        partial.rename(saved)


def _found(home: Path, patterns: tuple[str, ...]) -> list[Path]:
    return [path for pattern in patterns for path in home.glob(pattern)]


def _copy(source: Path, patterns: tuple[str, ...], home: Path) -> None:
    for path in _found(source, patterns):
        copy = home / path.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
