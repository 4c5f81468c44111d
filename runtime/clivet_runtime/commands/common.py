"""What the commands share: their client, their output, and reading text and durations."""

import io
import json
import os
import sys
lazy import argparse
lazy from collections.abc import Iterable, Sized

from clivet_runtime.client import Client
from clivet_runtime.connection import MAX_LINE_BYTES, TOO_LONG
from clivet_runtime.errors import DispatchError, UsageError
from clivet_runtime.paths import expand
from clivet_runtime.text import printable

STILL_RUNNING = 3
NOTHING_RUNNING = 4


def client(args: argparse.Namespace, *, start: bool = True) -> Client:
    return Client(caller=args.caller, start=start)


def show(args: argparse.Namespace, reply: object, text: str) -> None:
    """Write a reply out: the text, or with `--json` the object."""
    show_each(args, [reply], text)


def show_each(args: argparse.Namespace, replies: Iterable[object], text: str) -> None:
    if args.json:
        sys.stdout.writelines(f"{json.dumps(reply)}\n" for reply in replies)
    else:
        print(printable(text))
    sys.stdout.flush()


def quiet_exit_code(working: Sized) -> int:
    return STILL_RUNNING if working else NOTHING_RUNNING


def add_task(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", help="a task's id, or the name you gave it")


def add_tasks(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", metavar="TASK", nargs="*", help="only these tasks")


def add_text(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", metavar="TEXT", nargs="*", help="the text, or - to read stdin")
    parser.add_argument("-f", "--file", help="read the text from this file")


def read_text(args: argparse.Namespace) -> str:
    if bool(args.words) == (args.file is not None):
        raise UsageError("give the text in exactly one way: as arguments, -f FILE, or - for stdin")
    if args.words and args.words != ["-"]:
        if "-" in (args.words[0], args.words[-1]):
            raise UsageError("give the text as arguments or - for stdin, not both")
        return " ".join(args.words)
    if args.file in (None, "-"):
        return _decode(sys.stdin.buffer.read(MAX_LINE_BYTES + 1) if sys.stdin else b"", "stdin")
    try:
        with open(expand(args.file, os.environ), "rb") as file:
            return _decode(file.read(MAX_LINE_BYTES + 1), args.file)
    except OSError as error:
        raise DispatchError(f"cannot read {args.file}: {error.strerror}") from None


def _decode(data: bytes, source: str) -> str:
    if len(data) > MAX_LINE_BYTES:
        raise UsageError(TOO_LONG)
    if b"\0" in data:
        raise UsageError(f"{source} is binary or UTF-16; save it as UTF-8")
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise UsageError(f"{source} has a bad byte at {error.start}; save it as UTF-8") from None


def duration(word: str) -> int:
    """Seconds, from a whole number with `s`, `m` or `h`."""
    unit = {"s": 1, "m": 60, "h": 3600}.get(word[-1:].lower())
    digits = word[:-1] if unit else word
    if not _is_number(digits):
        raise _not_a(word, "duration such as 90, 30s, 10m or 2h")
    return int(digits) * (unit or 1)


def number(word: str) -> int:
    if not _is_number(word):
        raise _not_a(word, "whole number of up to nine digits")
    return int(word)


def _not_a(word: str, kind: str) -> Exception:
    return argparse.ArgumentTypeError(f"{word!r} is not a {kind}")


def _is_number(word: str) -> bool:
    return word.isascii() and word.isdigit() and len(word) < 10
