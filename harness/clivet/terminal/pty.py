"""A program in a pseudo-terminal: the system's own on POSIX, pywinpty on Windows."""

import contextlib
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

ROWS, COLUMNS = 40, 120
_READ_SIZE = 1 << 16
_ALIVE_MS = 1000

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
    import codecs
    import os
    import select
    import subprocess
    import termios

    # Only the child can make the terminal its own, and no Python code is safe between the fork and
    # the exec of a process with threads. So a new Python does it, and then becomes the program.
    _LOG_IN = """\
import os, signal, sys
os.login_tty(0)
for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(ignored, signal.SIG_DFL)
os.execvp(sys.argv[1], sys.argv[1:])
"""

    class Pty:
        def __init__(self, argv: Sequence[str], cwd: Path, env: Mapping[str, str]) -> None:
            ours, theirs = os.openpty()
            with contextlib.ExitStack() as on_failure, open(theirs, "wb") as terminal:
                self._ours = on_failure.enter_context(open(ours, "r+b", buffering=0))
                termios.tcsetwinsize(terminal, (ROWS, COLUMNS))
                self._child = subprocess.Popen(
                    [sys.executable, "-IS", "-c", _LOG_IN, *argv],
                    cwd=cwd,
                    env=env,
                    stdin=terminal,
                    stdout=terminal,
                    stderr=terminal,
                )
                on_failure.pop_all()
            os.set_blocking(ours, False)
            self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
            self.pid = self._child.pid

        def read(self) -> str:
            """Block until there is output. Empty once the program has ended."""
            output = select.poll()
            output.register(self._ours, select.POLLIN)
            with contextlib.suppress(OSError):  # How Linux says that the other end has closed.
                # What the program has left running can hold the terminal open.
                while output.poll(_ALIVE_MS) or self._child.poll() is None:
                    if (data := self._ours.read(_READ_SIZE)) == b"":
                        break
                    if text := self._decoder.decode(data or b""):
                        return text
            return ""

        def write(self, text: str, timeout: float) -> None:
            """Gives up on a program that has stopped reading."""
            room = select.poll()
            room.register(self._ours, select.POLLOUT)
            left = memoryview(text.encode())
            while left:
                events = room.poll(timeout * 1000)
                if not events:
                    raise TimeoutError("the CLI to read its input")
                if events[0][1] & select.POLLHUP:
                    return
                left = left[self._ours.write(left) or 0 :]

        def kill(self) -> None:
            self._child.kill()

        def close(self) -> None:
            """Call this once `read` has reported the end."""
            self._ours.close()
            self._child.kill()
            self._child.wait()
