"""Show what a task spawned with --sandbox has changed in its project, as `land` would apply it."""

import argparse
import dataclasses
import difflib
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from clivet_runtime.client import Client
from clivet_runtime.commands import common
from clivet_runtime.errors import DispatchError
from clivet_runtime.replies import Status
from clivet_runtime.sandbox import Change, Changes, Choices, Sandbox
from clivet_runtime.sandbox.changes import LARGEST_DIFF
from clivet_runtime.text import count, printable

NAMED = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_task(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--diff", action="store_true", help="also show the lines that changed")
    form.add_argument("--patch", action="store_true", help="print only what `git apply` takes")
    parser.add_argument("--ignored", action="store_true", help="include what git ignores")


def run(args: argparse.Namespace) -> int:
    client = common.client(args)
    task = client.status(args.task)
    box, choices = sandbox_of(client.home, task), Choices(ignored=args.ignored)
    if args.patch:
        _show_patch(args, *box.patch(choices))
        return 0
    found = box.changes(choices)
    if found.conflicts:
        last = f"{count(len(found.conflicts), 'conflict')}. The task's files are in {found.layer}"
    elif found.changes:
        last = f"{count(len(found.changes), 'change')}. To apply: dispatch land {task['id']}"
    elif found.commits:
        last = f"To keep its commits: dispatch land {task['id']}"
    elif found.has_work:
        last = f"`gc` keeps {task['id']}. To give that work up: dispatch discard {task['id']}"
    else:
        last = f"{task['id']} has no changes to land."
    show(args, found, last, diff=args.diff)
    return 0


def sandbox_of(home: str, task: Status) -> Sandbox:
    if not task["sandbox"]:
        raise DispatchError(
            f"{task['id']} was not spawned with --sandbox; its changes are in {task['cwd']} already"
        )
    return Sandbox.of_task(Path(home), task["id"])


@contextmanager
def stopped(client: Client, task: Status) -> Iterator[Sandbox]:
    """The sandbox of a task that has no process, and can start none meanwhile."""
    box = sandbox_of(client.home, task)
    with box.locked():
        if client.status(task["id"])["working"]:
            raise DispatchError(f"{task['id']} is still working; wait for it or cancel it first")
        # Its CLI may still be on the way out, with the layer mounted.
        try:
            client.until(task["id"], lambda status: not status["process"], timeout=15)
        except TimeoutError:
            raise DispatchError(f"{task['id']} still has a process; cancel it first") from None
        yield box


def show(args: argparse.Namespace, found: Changes, last: str, *, diff: bool = False) -> None:
    reply = _reply(found)
    lines = []
    for change, fields in zip(found.changes, reply["changes"], strict=True):
        lines.append(_line(change))
        if diff:
            changed = list(_diff(found, change))
            fields["diff"] = "\n".join(changed)
            lines += changed
    for tip in found.commits:
        where = "" if Path(found.project).is_relative_to(tip.repository) else tip.repository
        name = _name(tip.ref.removeprefix("refs/"))
        lines.append(f"{'commits':9}{_name(tip.name)}, as {name}{where and f' in {_name(where)}'}")
    lines += _left_out(found)
    if found.spared:
        lines.append(f"Never landed: {', '.join(map(_name, found.spared))}")
    common.show(args, reply, "\n".join([*lines, last]))


def _reply(found: Changes) -> dict[str, Any]:
    return {key: value for key, value in dataclasses.asdict(found).items() if key != "merged"}


def _show_patch(args: argparse.Namespace, found: Changes, patch: bytes) -> None:
    if args.json:
        common.show(args, {**_reply(found), "patch": os.fsdecode(patch)}, "")
        return
    if sys.stdout.isatty():
        print(printable(patch.decode(errors="replace")), end="")
    else:
        sys.stdout.buffer.write(patch)
    if found.conflicts:
        print(
            f"Also changed outside, so it may not apply: {_few(found.conflicts)}", file=sys.stderr
        )
    if found.commits:
        names = _few([tip.name for tip in found.commits])
        print(f"A patch holds no commits, as `land` would keep of: {names}", file=sys.stderr)
    for line in _left_out(found):
        print(line, file=sys.stderr)


def _left_out(found: Changes) -> Iterator[str]:
    if found.elsewhere:
        yield f"Outside the project, so only `land --branch` takes: {_few(found.elsewhere)}"
    for path, copy in found.held.items():
        yield f"Cannot be landed: {_name(path)}. The task's copy is {_name(copy)}"
    if found.ignored:
        yield f"Ignored by git, so left out without --ignored: {_few(found.ignored)}"


def _few(paths: list[str]) -> str:
    more = f" and {len(paths) - NAMED} more" if len(paths) > NAMED else ""
    return ", ".join(map(_name, paths[:NAMED])) + more


def _name(path: str) -> str:
    """The task chose the name, so it must not be able to pass for another line."""
    return path if path.isprintable() else ascii(path)


def _line(change: Change) -> str:
    line = f"{change.action:9}{_name(change.path)}{'/' * (change.kind == 'folder')}"
    if change.target is not None:
        line += f" -> {_name(change.target)}"
    if change.aside:
        line += f" (what stays of the folder goes to {_name(change.aside)})"
    if change.markers and not change.conflict:
        line += " (with conflict markers to resolve)"
    if change.action == "mode":
        line += f" ({change.mode:o})"
    return f"{line}  CONFLICT: also changed outside" if change.conflict else line


def _diff(found: Changes, change: Change) -> Iterator[str]:
    if change.kind != "file" or change.action == "mode":
        return
    old, new = Path(found.project, change.path), Path(found.layer, change.path)
    before = _text(old) if change.action in ("edited", "merged", "deleted") else []
    after = [] if change.action == "deleted" else _text(new)
    if change.action == "merged":
        after = _lines(found.merged.get(change.path))
    if before is None or after is None:
        yield "  (binary, or too large to show)"
    else:
        lines = list(difflib.unified_diff(before, after, lineterm=""))
        yield from ("  " + line.removesuffix("\n") for line in lines[2:])


def _text(path: Path) -> list[str] | None:
    if not path.is_file() or path.stat().st_size > LARGEST_DIFF:
        return None
    return _lines(path.read_bytes())


def _lines(data: bytes | None) -> list[str] | None:
    if data is None or b"\0" in data:
        return None
    # Lines keep their ends, and only a line feed is one, or a change to them would show nothing.
    return [line.decode("utf-8", "replace") for line in io.BytesIO(data)]
