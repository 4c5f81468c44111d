"""What the commands share: their client, their output, and common arguments."""

import json
import sys
lazy import argparse
lazy from collections.abc import Iterable, Sized

from clivet_runtime.client import Client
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


def add_agent(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", type=str.lower, help="a CLI, by its command")


def note(text: str) -> None:
    """Say something beside the output."""
    if sys.stderr:
        print(f"dispatch: {printable(text)}", file=sys.stderr, flush=True)


def duration(word: str) -> int:
    """Seconds."""
    units = {"s": 1, "m": 60, "h": 3600, "d": 86400}
    return _with_unit(word, units, "duration such as 90, 30s, 10m, 2h or 7d")


def tokens(word: str) -> int:
    return _with_unit(word, {"k": 1000, "m": 10**6}, "number of tokens such as 5000, 200k or 2m")


def _with_unit(word: str, units: dict[str, int], kind: str) -> int:
    unit = units.get(word[-1:].lower())
    if not _is_number(digits := word[:-1] if unit else word):
        raise _not_a(word, kind)
    return int(digits) * (unit or 1)


def number(word: str) -> int:
    if not _is_number(word):
        raise _not_a(word, "whole number of up to nine digits")
    return int(word)


def _not_a(word: str, kind: str) -> Exception:
    return argparse.ArgumentTypeError(f"{word!r} is not a {kind}")


def _is_number(word: str) -> bool:
    return word.isascii() and word.isdigit() and len(word) < 10
