"""Runs pytest on claims, for the commands that are a front to it."""

import gc
import os
import shlex
from collections.abc import Sequence
from pathlib import Path

lazy import pytest

from clivet import locations
from clivet.interrupts import as_interrupt

INTERRUPTED = 130


def run_pytest(
    paths: Sequence[str], arguments: Sequence[str], plugins: Sequence[object] = ()
) -> int:
    """The exit code is clivet's: 2 for bad usage, where pytest has 4."""
    gc.disable()  # The plugin turns it on again once it has collected the claims.
    words = ["--clivet-only", "--import-mode=importlib", "--assert=plain", "-p", "no:cacheprovider"]
    words += ["-o", "python_files=*.py"]  # The plugin leaves out those without a probe.
    words += ["-p", "no:unraisableexception"]  # It ends each run with five garbage collections.
    if any(word.startswith("--tx") for word in arguments):
        # pytest-xdist refuses to hand a path to another machine, where it may differ anyway.
        paths = [f"--clivet-path={locations.shown(Path(path), Path.cwd())}" for path in paths]
        words += ["-o", "addopts="]
    else:
        probes = [file for file, _ in locations.claim_files(paths, suffix=".py")]
        if probes:
            paths = [each for path in paths for each in _below_the_top(path)]
        words += _apart_from_the_project([locations.file_of(path) for path in paths], probes)
    try:
        with as_interrupt() as interrupts:
            code = int(pytest.main([*words, *arguments, *paths], list(plugins)))
    finally:
        gc.enable()
    gc.freeze()  # Spares the interpreter a last look through everything as it exits.
    if interrupts.came:
        return INTERRUPTED
    return {pytest.ExitCode.USAGE_ERROR.value: 2, pytest.ExitCode.INTERNAL_ERROR.value: 1}.get(
        code, code
    )


def _below_the_top(path: str) -> list[str]:
    """The whole project stands for its folders with claims, as pytest would enter every other."""
    top = locations.project(Path.cwd())
    if locations.file_of(path) != top:
        return [path]
    files = locations.claim_files([top])
    return sorted({str(top / file.relative_to(top).parts[0]) for file, _ in files}) or [path]


def _apart_from_the_project(paths: list[Path], probes: list[Path]) -> list[str]:
    """Its pytest settings and its top conftest.py are for its own tests, and may need its code."""
    bundled = all(path.is_relative_to(locations.catalogue()) for path in paths)
    top = locations.catalogue() if bundled else locations.project(Path.cwd())
    root = top if all(path.is_relative_to(top) for path in paths) else _common(paths)
    words = ["-c", os.devnull, f"--rootdir={root}"]
    if not probes:
        return [*words, "--noconftest", f"--confcutdir={root}"]
    # pytest reads no conftest.py above this folder, but does read those of the folders beside it.
    cut = root.joinpath(*probes[0].parent.relative_to(root).parts[:1])
    folders = [] if bundled else [root, *dict.fromkeys(probe.parent for probe in probes)]
    return [*words, f"--confcutdir={cut}", "-o", f"pythonpath={shlex.join(map(str, folders))}"]


def _common(paths: list[Path]) -> Path:
    return Path(os.path.commonpath([path.parent for path in paths]))
