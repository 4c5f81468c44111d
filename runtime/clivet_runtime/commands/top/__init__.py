"""Watch every session's tasks live. Enter opens a task's conversation.

It only reads the store, so it starts no daemon and takes no result. Without a terminal it prints
once.
"""

import argparse
import contextlib
import os
import sqlite3
import sys
import time
from collections.abc import Iterator

from rich.console import Console, Group
from rich.text import Text

from clivet_runtime.commands.top.screen import Screen
from clivet_runtime.daemon import database
from clivet_runtime.daemon.store import Store
from clivet_runtime.errors import DispatchError, UsageError
from clivet_runtime.identity import identify
from clivet_runtime.paths import default_home
from clivet_runtime.system.keyboard import keyboard

REDRAW_SECS = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", nargs="?", help="open this task's conversation")
    parser.add_argument("--all", action="store_true", help="also tasks stopped over an hour ago")


def run(args: argparse.Namespace) -> int:
    if args.json:
        raise UsageError("top has no JSON form; use `dispatch status --all --json`")
    console = Console()
    with _store() as store:
        opened = _find(store, args.task, args.caller) if args.task else None
        screen = Screen(console, opened, everything=args.all)
        if (
            not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())
            or console.is_dumb_terminal
        ):
            print(*(line.plain for line in screen.whole(store, time.time())), sep="\n")
            return 0
    with keyboard() as keys, console.screen() as display:
        while True:
            with _store() as store:
                lines = screen.frame(store, time.time())
            display.update(Group(*(Text.assemble(line, no_wrap=True) for line in lines)))
            if not all(screen.press(key) for key in keys(REDRAW_SECS)):
                return 0


@contextlib.contextmanager
def _store() -> Iterator[Store | None]:
    """Opened for each frame, as the store may appear or be replaced while the view is up."""
    home = default_home(os.environ)
    try:
        if (store := Store.read_only(home)) is None:
            yield None
        else:
            with contextlib.closing(store), store.transaction():
                yield store
    except sqlite3.Error as error:
        raise database.damaged(os.path.join(home, database.FILE), error) from None


def _find(store: Store | None, word: str, caller: str | None) -> str:
    """People watch what agents have named, so any session's name will do if it is the only one."""
    if store is None:
        raise DispatchError(f"there is no task {word!r}")
    if task := store.named(str(identify(os.environ, caller)), word) or store.task(word):
        return task.id
    named = [task.id for task in store.recent() if task.name == word]
    if len(named) == 1:
        return named[0]
    if named:
        raise DispatchError(f"several tasks are named {word!r}; give an id: {', '.join(named[:5])}")
    raise DispatchError(f"there is no task {word!r}; `dispatch top --all` lists them")
