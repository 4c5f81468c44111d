"""A detached start: a session of its own, and no parent of ours."""

import subprocess
from collections.abc import Mapping, Sequence


def start_and_listen(argv: Sequence[str], env: Mapping[str, str], timeout: float) -> bytes:
    # The shell exits at once, so a host that kills our descendants does not find the process.
    try:
        return subprocess.run(
            ["/bin/sh", "-c", 'exec "$@" &', "sh", *argv],
            cwd="/",
            env={name: value for name, value in env.items() if name != "DISPATCH_TREE"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            timeout=timeout,
        ).stdout
    except subprocess.TimeoutExpired:
        raise TimeoutError(f"{argv[0]} was not ready after {timeout:g} s") from None
