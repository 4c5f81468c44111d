"""A detached start: no console, and outside the host's job."""

import os
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence

assert sys.platform == "win32"

_APART = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP


def start_and_listen(argv: Sequence[str], env: Mapping[str, str], timeout: float) -> bytes:
    if argv[0] == sys.executable and sys.prefix != sys.base_prefix:
        # A venv's python.exe is a launcher that would stay, keep our pipe open and give the
        # interpreter a console window. multiprocessing goes round it in the same way.
        argv = [sys._base_executable, *argv[1:]]  # type: ignore[attr-defined]
        env = {**env, "__PYVENV_LAUNCHER__": sys.executable}
    try:
        process = _spawn(argv, env, _APART | subprocess.CREATE_BREAKAWAY_FROM_JOB)
    except PermissionError:
        # The host's job lets nothing out. Better a daemon that ends with it than none.
        process = _spawn(argv, env, _APART)
    process.returncode = 0  # Nobody will wait for it, and Popen would warn about that.
    printed = bytearray()

    def listen() -> None:
        assert process.stdout
        with process.stdout:
            printed.extend(process.stdout.read())

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    listener.join(timeout)
    if listener.is_alive():
        raise TimeoutError(f"{argv[0]} was not ready after {timeout:g} s")
    return bytes(printed)


def _spawn(argv: Sequence[str], env: Mapping[str, str], flags: int) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        argv,
        bufsize=0,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        cwd=os.environ["SYSTEMROOT"],
        env=env,
        creationflags=flags,
    )
