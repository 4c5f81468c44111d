"""What a program has drawn. It tells us when to type and shows people what went wrong."""

import contextlib
import json
import re
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil
import pyte

from clivet.terminal.pty import COLUMNS, ROWS, Pty

# A CLI waits for these answers, up to its own time-out, before it draws anything.
_ANSWERS = {
    "\x1b[6n": "\x1b[1;1R",
    "\x1b[c": "\x1b[?62;22c",
    "\x1b]10;?": "\x1b]10;rgb:ffff/ffff/ffff\x1b\\",
    "\x1b]11;?": "\x1b]11;rgb:0000/0000/0000\x1b\\",
}
_QUERY = re.compile("|".join(map(re.escape, _ANSWERS)))
_LONGEST_QUERY = max(map(len, _ANSWERS))

# pyte would print parts of these, or fail on them. Colours are dropped because they cost time.
_UNDRAWN = re.compile(
    r"\x1b\[[<=>][0-?]*[ -/]*[@-~]|\x1b\[\?[0-?]*[ -/]*[@-gi-km-~]|\x1b\[[0-?]*(?:m|[ -/]+[@-~])"
    r"|\x1b[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)"
)
_UNFINISHED = re.compile(r"\x1b(?:\[[0-?]*[ -/]*|[\]P_][^\x07\x1b]*\x1b?)?\Z")
_EXIT_SECS = 5


class Console:
    """Starts the program and drains its output, since a full buffer would stop it."""

    def __init__(self, argv: Sequence[str], cwd: Path, env: Mapping[str, str]) -> None:
        self._pty = Pty(argv, cwd, env)
        self.pid = self._pty.pid
        self._started = self._last_output = time.monotonic()
        self._recording: list[tuple[float, str, str]] = []
        self._screen = pyte.Screen(COLUMNS, ROWS)
        self._stream = pyte.Stream(self._screen)
        self._drawn, self._held, self._text = 0, "", ""
        self._typing = threading.Lock()
        self._reader = threading.Thread(target=self._drain, daemon=True)
        self._reader.start()

    @property
    def alive(self) -> bool:
        return self._reader.is_alive()

    @property
    def quiet(self) -> float:
        """Seconds since the last output."""
        return time.monotonic() - self._last_output

    @property
    def answered(self) -> bool:
        """Whether there has been output since the last input."""
        return self._recording[-1][1] == "o"

    def descendants(self) -> set[psutil.Process]:
        with contextlib.suppress(psutil.NoSuchProcess):
            return set(psutil.Process(self.pid).children(recursive=True))
        return set()

    def write(self, text: str, timeout: float = 30) -> None:
        with self._typing:
            self._record("i", text)
            self._pty.write(text, timeout)

    def screen(self) -> str:
        """The text on the screen. It is drawn only on demand, because pyte is slow."""
        events = self._recording[self._drawn :]
        self._drawn += len(events)
        if output := "".join(text for _, kind, text in events if kind == "o"):
            output = self._held + output
            cut = unfinished.start() if (unfinished := _UNFINISHED.search(output)) else len(output)
            self._held = output[cut:]
            self._stream.feed(_UNDRAWN.sub("", output[:cut]))
            rows = (self._screen.buffer[row] for row in range(ROWS))
            lines = ("".join(row[x].data for x in range(max(row, default=-1) + 1)) for row in rows)
            self._text = "\n".join(line.rstrip() for line in lines).strip("\n")
        return self._text

    def asciicast(self) -> str:
        """The session so far in asciicast v2, which `asciinema play` shows."""
        header = {"version": 2, "width": COLUMNS, "height": ROWS}
        return "".join(f"{json.dumps(line)}\n" for line in (header, *self._recording))

    def close(self, grace: float = 0) -> None:
        """Give the program `grace` seconds to end by itself, then kill it."""
        self._reader.join(grace)
        if self.alive:
            self._pty.kill()
            self._reader.join(_EXIT_SECS)
        self._pty.close()

    def _record(self, kind: str, text: str) -> None:
        self._recording.append((round(time.monotonic() - self._started, 4), kind, text))

    def _drain(self) -> None:
        tail = ""
        while text := self._pty.read():
            self._last_output = time.monotonic()
            self._record("o", text)
            found = (query for query in _QUERY.finditer(tail + text) if query.end() > len(tail))
            if answers := "".join(_ANSWERS[query[0]] for query in found):
                # Not from this thread: it must go on reading while a long prompt is written.
                threading.Thread(target=self._answer, args=(answers,), daemon=True).start()
            tail = (tail + text)[-_LONGEST_QUERY:]

    def _answer(self, text: str) -> None:
        with contextlib.suppress(OSError, ValueError):  # The program has ended meanwhile.
            self.write(text)


def is_running(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
