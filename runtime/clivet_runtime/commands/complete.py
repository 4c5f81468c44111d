"""Print what the last of these words could be. A shell runs this; it is not for people."""

import os
from collections.abc import Iterable
from contextlib import closing
from typing import Any, get_args
lazy import argparse

from clivet_runtime import commands, replies
from clivet_runtime.commands.declared import Declared
from clivet_runtime.paths import default_home
lazy from clivet_runtime import clis, identity
lazy from clivet_runtime.daemon.store import Store

_GLOBAL = ("--json", "--caller")
_TASKS_OFFERED = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="*")


def run(args: argparse.Namespace) -> int:
    *before, last = args.words or [""]
    # bash hands `--tier=r` over as three words.
    before, last = [word for word in before if word != "="], "" if last == "=" else last
    for word in _candidates(before, last):
        if word.startswith(last):
            print(word)
    return 0


def _candidates(before: list[str], last: str) -> Iterable[str]:
    declared, named, position = Declared(), False, 0
    words = iter(before)
    for word in words:
        if declared.takes_value(word):
            if next(words, None) is None:
                return _values(declared.options.get(word, {}))
        elif word.startswith("-"):
            continue
        elif not named and word in commands.LISTED:
            declared, named = Declared(commands.load(word)), True
        elif word in declared.subcommands:
            declared = declared.subcommands[word]
        else:
            position += 1
    if last.startswith("-"):
        return [*(name for name in declared.options if name[1] == "-"), *_GLOBAL, "--help"]
    if not named or declared.subcommands:
        return declared.subcommands or commands.LISTED
    for index, spec in enumerate(declared.positionals):
        if index == position or (index < position and spec.get("nargs") == "*"):
            return _values(spec)
    return []


def _values(spec: dict[str, Any]) -> Iterable[str]:
    kind = spec.get("metavar") or spec.get("dest")
    if "choices" in spec:
        return map(str, spec["choices"])
    if kind == "tier":
        return get_args(replies.Tier)
    if kind == "AGENT":
        return clis.names()
    return _stored(kind) if kind in ("TASK", "QUESTION", "REQUEST") else []


def _stored(kind: str) -> list[str]:
    """From the store, so that a key press starts no daemon."""
    if (store := Store.read_only(default_home(os.environ))) is None:
        return []
    with closing(store):
        me = str(identity.identify(os.environ))
        if kind == "QUESTION":
            return [question.id for question in store.open_questions(me)]
        if kind == "REQUEST":
            return [each.id for task in store.working() for each in store.open_requests(task.id)]
        tasks = store.recent(me, _TASKS_OFFERED)
        return [word for task in tasks for word in (task.name, task.id) if word]
