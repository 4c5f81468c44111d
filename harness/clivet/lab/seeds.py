"""What a build sets up at its first start. It is made once, and copied for each scenario."""

import contextlib
import os
import shutil
import sqlite3
from pathlib import Path

from clivet import clis
from clivet.builds import Build
from clivet.lab.lab import Lab
from clivet_runtime import sessions

_FOLDER = "clivet-seed"


def plant(lab: Lab) -> None:
    """Call this once the scenario's own files are in place, and before any CLI starts."""
    for cli, build in lab.builds.items():
        patterns = clis.seeder(cli).seed_files
        if not (patterns and build.folder and os.access(build.folder, os.W_OK)):
            continue
        # Only a first start takes stock of the sessions that are there.
        if _found(lab.home, patterns) or sessions.home(cli, lab.env).sessions():
            continue
        seed = build.folder / _FOLDER
        if not seed.exists():
            _grow(build, seed)
        _copy(seed, patterns, lab.home)


def _grow(build: Build, seed: Path) -> None:
    from filelock import FileLock

    seeder, unripe = clis.seeder(build.cli), seed.with_suffix(".new")
    with FileLock(seed.with_suffix(".lock")):
        if seed.exists():
            return
        shutil.rmtree(unripe, ignore_errors=True)
        unripe.mkdir()
        with Lab([build]) as lab:
            # A build that cannot start gets an empty seed, and its cells then say what is wrong.
            if lab.run(lab.executable(build.cli), *seeder.seed_arguments).returncode == 0:
                _copy(lab.home, seeder.seed_files, unripe)
        for database in unripe.rglob("*.sqlite"):  # Or each start would replay its log.
            with contextlib.closing(sqlite3.connect(database)) as db:
                db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        unripe.rename(seed)


def _found(home: Path, patterns: tuple[str, ...]) -> list[Path]:
    return [path for pattern in patterns for path in home.glob(pattern)]


def _copy(source: Path, patterns: tuple[str, ...], home: Path) -> None:
    for path in _found(source, patterns):
        copy = home / path.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
