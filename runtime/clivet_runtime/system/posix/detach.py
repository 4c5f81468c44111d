"""A detached start, without the cost of importing `subprocess`."""

import os
import select
import sys
import time

assert sys.platform != "win32"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence


def start_and_listen(argv: "Sequence[str]", env: "Mapping[str, str]", timeout: float) -> bytes:
    deadline = time.monotonic() + timeout
    output, theirs = os.pipe()
    try:
        try:
            _spawn_orphan(argv, env, theirs)
        finally:
            os.close(theirs)
        poll = select.poll()
        poll.register(output, select.POLLIN)
        printed = b""
        while poll.poll(max(deadline - time.monotonic(), 0) * 1000):
            if not (data := os.read(output, 1 << 16)):
                return printed
            printed += data
        raise TimeoutError(f"{argv[0]} was not ready after {timeout:g} s")
    finally:
        os.close(output)


def _spawn_orphan(argv: "Sequence[str]", env: "Mapping[str, str]", output: int) -> None:
    # The shell exits at once, so a host that kills our descendants does not find the process.
    shell = os.posix_spawn(
        "/bin/sh",
        ["sh", "-c", 'cd / && exec "$@" &', "sh", *argv],
        {name: value for name, value in env.items() if name != "DISPATCH_TREE"},
        file_actions=[
            (os.POSIX_SPAWN_DUP2, output, 1),
            (os.POSIX_SPAWN_DUP2, output, 2),
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            *((os.POSIX_SPAWN_CLOSE, fd) for fd in _inherited()),
        ],
        setsid=True,
        setsigmask=(),
    )
    os.waitpid(shell, 0)


def _inherited() -> list[int]:
    """Descriptors that our own parent passed on. It may be waiting for them to close."""
    found = []
    for fd in map(int, os.listdir("/dev/fd")):
        try:
            if fd > 2 and os.get_inheritable(fd):
                found.append(fd)
        except OSError:
            continue  # the one that listed the directory
    return found
