"""A detached start: a hidden console of its own, outside the host's job."""

import os
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence

import win32api

assert sys.platform == "win32"

# With DETACHED_PROCESS, the interpreter behind a venv's launcher would open a console window.
_APART = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
READY = b"\0"
"""The end of the output is no sign here, because a venv's launcher keeps the pipe open."""


def start_and_listen(argv: Sequence[str], env: Mapping[str, str], timeout: float) -> bytes:
    output, theirs = os.pipe()
    try:
        try:
            _spawn(argv, env, theirs, _APART | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:
            # The host's job lets nothing out. Better a daemon that ends with it than none.
            _spawn(argv, env, theirs, _APART)
    except BaseException:
        os.close(output)
        raise
    finally:
        os.close(theirs)
    printed = bytearray()

    def listen() -> None:
        while READY not in printed and (data := os.read(output, 1 << 16)):
            printed.extend(data)
        os.close(output)

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    listener.join(timeout)
    if listener.is_alive():
        raise TimeoutError(f"{argv[0]} was not ready after {timeout:g} s")
    return bytes(printed).partition(READY)[0]


def _spawn(argv: Sequence[str], env: Mapping[str, str], output: int, flags: int) -> None:
    process = subprocess.Popen(
        argv,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        cwd=win32api.GetWindowsDirectory(),
        env=env,
        creationflags=flags,
    )
    process.returncode = 0  # Nobody will wait for it, and Popen would warn about that.
