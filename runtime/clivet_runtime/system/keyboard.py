"""Single key presses from the terminal on standard input."""

import contextlib
import os
import re
import sys
import time
from collections.abc import Callable, Iterator

_NAMES = {
    "\r": "enter",
    "\n": "enter",
    "\x1b": "escape",
    "\x03": "interrupt",
    **{
        start + end: name
        for start in ("\x1b[", "\x1bO")
        for end, name in zip("ABCDHF", ("up", "down", "right", "left", "home", "end"), strict=True)
    },
    "\x1b[1~": "home",
    "\x1b[4~": "end",
    "\x1b[5~": "page-up",
    "\x1b[6~": "page-down",
    # The Windows console's two-character codes.
    "\xe0H": "up",
    "\xe0P": "down",
    "\xe0M": "right",
    "\xe0K": "left",
    "\xe0G": "home",
    "\xe0O": "end",
    "\xe0I": "page-up",
    "\xe0Q": "page-down",
}
_KEY = re.compile(r"(?s)\x1b\[[0-?]*[@-~]|\x1bO.|[\x00\xe0].|.")


@contextlib.contextmanager
def keyboard() -> Iterator[Callable[[float], list[str]]]:
    """Yields a function that waits up to some seconds for keys, and returns their names.

    A key with no name is returned as it was typed.
    """
    with _unbuffered():
        yield lambda seconds: [_NAMES.get(key, key) for key in _KEY.findall(_read(seconds))]


if sys.platform == "win32":
    import msvcrt

    _unbuffered = contextlib.nullcontext

    def _read(seconds: float) -> str:
        end, typed = time.monotonic() + seconds, ""
        while not msvcrt.kbhit() and time.monotonic() < end:
            time.sleep(0.03)
        # A prefix and "à" are one code. After `getwch`, `kbhit` could not tell if more follows.
        while msvcrt.kbhit():
            typed += msvcrt.getch().decode("latin-1")
        return typed

else:
    import select
    import termios
    import tty

    @contextlib.contextmanager
    def _unbuffered() -> Iterator[None]:
        before = termios.tcgetattr(sys.stdin)
        tty.setcbreak(sys.stdin)
        try:
            yield
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)

    def _read(seconds: float) -> str:
        if not select.select([sys.stdin], [], [], seconds)[0]:
            return ""
        # Nothing to read from a readable terminal means that it has hung up.
        return os.read(sys.stdin.fileno(), 1024).decode("ascii", "ignore") or "\x03"
