import contextlib
import json
import sys

import pytest

from clivet.deadline import Deadline
from clivet.terminal.console import Console

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the programs here use termios")
RAW = "import os, tty; tty.setraw(0); "


def console(code, folder):
    return contextlib.closing(Console([sys.executable, "-c", RAW + code], folder, {}))


def test_queries_are_answered_and_modern_escapes_are_not_drawn(tmp_path):
    code = r"""
os.write(1, b"\x1b[>4;2m\x1b[?u\x1b]0;title\x07\x1b[1 qa\xe6\xbc"); os.read(0, 1)
os.write(1, b"\xa2\x1b[38:2:1:2:3mb\x1b[6"); os.read(0, 1)
os.write(1, b"n"); os.write(1, os.read(0, 20)[1:])
"""
    with console("pass" + code, tmp_path) as program:
        for shown in ("a", "a漢b"):
            Deadline(30).until(lambda shown=shown: program.screen() == shown, shown)
            program.write("x")
        Deadline(30).until(lambda: not program.alive, "the end")
        assert program.screen() == "a漢b[1;1R"
        header, *events = map(json.loads, program.asciicast().splitlines())
    assert header == {"version": 2, "width": 120, "height": 40}
    assert [text for _, kind, text in events if kind == "i"] == ["x", "x", "\x1b[1;1R"]


def test_a_program_that_stops_reading_cannot_hang_us(tmp_path):
    with console("import signal; print('up'); signal.pause()", tmp_path) as program:
        Deadline(30).until(program.screen, "the start")
        with pytest.raises(TimeoutError, match="read its input"):
            program.write("x" * 1_000_000, timeout=0.05)
    assert not program.alive
