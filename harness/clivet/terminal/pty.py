"""A program in a pseudo-terminal: pexpect on POSIX, pywinpty on Windows."""

import contextlib
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

ROWS, COLUMNS = 40, 120
_READ_SIZE = 1 << 16

if sys.platform == "win32":
    import winpty

    class Pty:
        def __init__(self, argv: Sequence[str], cwd: Path, env: Mapping[str, str]) -> None:
            self._child = winpty.PtyProcess.spawn(
                list(argv), cwd=str(cwd), env=dict(env), dimensions=(ROWS, COLUMNS)
            )
            self.pid: int = self._child.pid

        def read(self) -> str:
            """Block until there is output. Empty once the program has ended."""
            with contextlib.suppress(EOFError, OSError):
                while True:
                    if text := self._child.read(_READ_SIZE):
                        return str(text)
            return ""

        def write(self, text: str, timeout: float) -> None:
            with contextlib.suppress(EOFError, winpty.WinptyError):
                self._child.write(text)

        def kill(self) -> None:
            with contextlib.suppress(OSError):  # It may have ended by itself just now.
                self._child.terminate(force=True)

        def close(self) -> None:
            # pywinpty calls itself closed once the program is dead, and would keep its sockets.
            self._child.closed = False
            self._child.close(force=True)

else:
    import os
    import select
    import signal

    import pexpect

    class Pty:
        def __init__(self, argv: Sequence[str], cwd: Path, env: Mapping[str, str]) -> None:
            self._child = pexpect.spawn(
                argv[0],
                list(argv[1:]),
                cwd=str(cwd),
                env=dict(env),
                dimensions=(ROWS, COLUMNS),
                encoding="utf-8",
                codec_errors="replace",
                use_poll=True,
            )
            self._child.ptyproc.delayafterclose = 0  # type: ignore[attr-defined]
            os.set_blocking(self._child.child_fd, False)
            self.pid: int = self._child.pid or 0

        def read(self) -> str:
            """Block until there is output. Empty once the program has ended."""
            with contextlib.suppress(pexpect.EOF):
                while True:
                    with contextlib.suppress(pexpect.TIMEOUT, BlockingIOError):
                        if text := self._child.read_nonblocking(_READ_SIZE, timeout=1):
                            return text
            return ""

        def write(self, text: str, timeout: float) -> None:
            """pexpect's own `send` would block for ever on a program that has stopped reading."""
            room = select.poll()
            room.register(self._child.child_fd, select.POLLOUT)
            left = memoryview(text.encode())
            while left:
                events = room.poll(timeout * 1000)
                if not events:
                    raise TimeoutError("the CLI to read its input")
                if events[0][1] & select.POLLHUP:
                    return
                with contextlib.suppress(BlockingIOError):
                    left = left[os.write(self._child.child_fd, left) :]

        def kill(self) -> None:
            """Only until `read` has reported the end is the id still ours to kill."""
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)

        def close(self) -> None:
            """Call this once `read` has reported the end."""
            self._child.close(force=True)
