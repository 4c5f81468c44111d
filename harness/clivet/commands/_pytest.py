"""Runs pytest on claims, for the commands that are a front to it."""

import gc
import os
import signal
from collections.abc import Sequence
from pathlib import Path

from clivet import locations

INTERRUPTED = 130


def run_pytest(
    paths: Sequence[str], arguments: Sequence[str], plugins: Sequence[object] = ()
) -> int:
    """The exit code is clivet's: 2 for bad usage, where pytest has 4."""
    # Imports make many objects and no garbage. Collecting seldom saves a tenth of a short run.
    gc.set_threshold(100_000)
    import pytest

    words = ["--clivet-only", "--import-mode=importlib", "--assert=plain", "-p", "no:cacheprovider"]
    words += ["-p", "no:unraisableexception"]  # It ends each run with five garbage collections.
    catalogue = locations.catalogue()
    if any(word.startswith("--tx") for word in arguments):
        # pytest-xdist refuses to hand a path to another machine, where it may differ anyway.
        paths = [f"--clivet-path={locations.shown(Path(path), Path.cwd())}" for path in paths]
    elif all(Path(path).is_relative_to(catalogue) for path in paths):
        # Whatever project lies around, its settings are not the bundled claims' concern.
        words += ["-c", os.devnull, f"--rootdir={catalogue}", f"--confcutdir={catalogue}"]
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        if not interrupted:  # A second signal would cut the clean-up short.
            interrupted = True
            raise KeyboardInterrupt

    stopping = (signal.SIGINT, signal.SIGTERM)
    handlers = [signal.signal(number, interrupt) for number in stopping]
    try:
        code = int(pytest.main([*words, *arguments, *paths], list(plugins)))
    finally:
        for number, handler in zip(stopping, handlers, strict=True):
            signal.signal(number, handler)
    gc.freeze()  # Spares the interpreter a last look through everything as it exits.
    if interrupted:
        return INTERRUPTED
    return {pytest.ExitCode.USAGE_ERROR.value: 2, pytest.ExitCode.INTERNAL_ERROR.value: 1}.get(
        code, code
    )
