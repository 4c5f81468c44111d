"""Reading a command's TEXT from its arguments or a file, and from standard input."""

import io
import os
import stat
import sys
lazy import argparse

from clivet_runtime.commands import common
from clivet_runtime.connection import MAX_LINE_BYTES, TOO_LONG
from clivet_runtime.errors import DispatchError, UsageError
from clivet_runtime.paths import expand
lazy from clivet_runtime.commands import pipe

_WAYS = "give the text in exactly one way: as arguments, -f FILE, or on stdin"


def add_text(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", metavar="TEXT", nargs="*", help="the text; stdin is added to it")
    parser.add_argument("-f", "--file", help="read the text from this file")


def add_attach(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--attach", metavar="FILE", action="append", help="send an image or a document; repeatable"
    )


def read_text(args: argparse.Namespace) -> str:
    """The text, then what is piped in. A `-` after the text insists on that."""
    words, insists = args.words, False
    if words[-1:] == ["-"] and len(words) <= 2:
        words, insists = words[:-1], True
    if words and args.file is not None:
        raise UsageError(_WAYS)
    if words and "-" in (words[0], words[-1]):
        raise UsageError("a lone - is stdin or text, not both; put it last, and the text in quotes")
    if not words and args.file in (None, "-", "/dev/stdin"):
        if not (insists or args.file) and not _is_redirected():
            raise UsageError(_WAYS)
        return _stdin()
    text = " ".join(words) if words else read_file(args.file)
    piped = _stdin() if insists or _has_input() else ""
    if insists and not piped.strip():
        raise UsageError("stdin is blank, though - asks for it")
    if not piped.strip():
        return text
    return f"{text.rstrip('\n')}\n\n{piped}"


def read_file(path: str) -> str:
    try:
        with open(expand(path, os.environ), "rb") as file:
            return _decode(file.read(MAX_LINE_BYTES + 1), path)
    except OSError as error:
        raise DispatchError(f"cannot read {path}: {error.strerror}") from None


def _stdin() -> str:
    return _decode(sys.stdin.buffer.read(MAX_LINE_BYTES + 1) if sys.stdin else b"", "stdin")


def _mode() -> int:
    try:
        return os.fstat(sys.stdin.fileno()).st_mode if sys.stdin else 0
    except OSError:
        return 0


def _is_redirected() -> bool:
    return stat.S_IFMT(_mode()) in (stat.S_IFREG, stat.S_IFIFO, stat.S_IFSOCK)


def _has_input() -> bool:
    """Whether stdin is meant for us. If it may have been and is passed over, the user is told."""
    if not _is_redirected():
        return False
    if not stat.S_ISREG(_mode()):
        if not (speaks := pipe.speaks(sys.stdin.fileno())):
            common.note("stdin is silent, so it is left out; put - after the text to wait for it")
        return speaks
    if not (done := os.lseek(sys.stdin.fileno(), 0, os.SEEK_CUR)):
        return True
    # As in `while read name; do dispatch ...; done < list`.
    if done < os.fstat(sys.stdin.fileno()).st_size:
        common.note("stdin is partly read, so it is left out; put - after the text to send it")
    return False


def _decode(data: bytes, source: str) -> str:
    if len(data) > MAX_LINE_BYTES:
        raise UsageError(TOO_LONG)
    if b"\0" in data:
        raise UsageError(f"{source} is binary or UTF-16; save it as UTF-8")
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise UsageError(f"{source} has a bad byte at {error.start}; save it as UTF-8") from None
