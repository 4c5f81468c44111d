"""The person at the terminal of a `run`. All goes to standard error."""

import os
import sys
lazy from typing import TextIO

from clivet_runtime import render
from clivet_runtime.text import one_line, printable
lazy from clivet_runtime import replies

if sys.platform != "win32":
    import termios

_ERASE = "\r\x1b[K"
# With wrapping off, the terminal itself cuts a line to its width, so one erasure clears it.
_UNWRAPPED = "\x1b[?7l{}\x1b[?7h"


class Terminal:
    def __init__(self) -> None:
        self._keys = _keyboard()
        self._redraws = os.environ.get("TERM") != "dumb"
        self._line = ""

    @property
    def can_ask(self) -> bool:
        return self._keys is not None

    def progress(self, status: replies.Status) -> None:
        if (line := render.progress(status)) != self._line:
            self._line = line
            _say(_ERASE + _UNWRAPPED.format(line) if self._redraws else f"{line}\n")

    def approve(self, request: replies.Item) -> bool:
        data = request["data"]
        heading = f"{request['task']} asks to use {one_line(data['tool'], 80)}:"
        return self._ask(heading, data["text"], "Allow it? [y/N] ").lower() in ("y", "yes")

    def answer(self, question: replies.Item) -> str:
        return self._ask(f"{question['task']} asks:", question["data"]["text"], "Your answer: ")

    def finish(self, outcome: replies.Outcome) -> None:
        self._clear()
        _say(f"{outcome['id']}: {outcome['status']}, {render.usage(outcome['usage'])}\n")

    def close(self) -> None:
        self._clear()
        if self._keys:
            self._keys.close()

    def _ask(self, heading: str, text: str, prompt: str) -> str:
        assert self._keys
        self._clear()
        if sys.platform != "win32":
            # What was typed before the request was shown is no answer to it.
            termios.tcflush(self._keys, termios.TCIFLUSH)
        # Indented, so that the agent's text cannot pose as ours.
        quoted = "".join(f"  {line}\n" for line in printable(text).split("\n"))
        _say(f"{heading}\n{quoted}{prompt}")
        return self._keys.readline().strip()

    def _clear(self) -> None:
        if self._line and self._redraws:
            _say(_ERASE)
        self._line = ""


def _keyboard() -> TextIO | None:
    """Not standard input, which may have carried the prompt. A background job has none."""
    try:
        if sys.platform == "win32":
            return open("CONIN$", encoding="utf-8", errors="replace")
        if os.tcgetpgrp(sys.stderr.fileno()) != os.getpgrp():
            return None
        return open("/dev/tty", encoding="utf-8", errors="replace")
    except OSError:
        return None


def _say(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)
