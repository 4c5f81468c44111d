"""Show what a task spawned with --sandbox has changed in its project, as `land` would apply it."""

import argparse
import dataclasses
import difflib
import io
import os
from collections.abc import Iterator
from pathlib import Path

from clivet_runtime.commands import common
from clivet_runtime.errors import DispatchError
from clivet_runtime.replies import Status
from clivet_runtime.sandbox import Change, Changes, Sandbox
from clivet_runtime.text import count

LARGEST_DIFF = 256 << 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_task(parser)
    parser.add_argument("--diff", action="store_true", help="also show the lines that changed")


def run(args: argparse.Namespace) -> int:
    client = common.client(args)
    task = client.status(args.task)
    found = sandbox_of(client.home, task).changes()
    if found.conflicts:
        last = f"{count(len(found.conflicts), 'conflict')}. The task's files are in {found.layer}"
    elif found.changes:
        last = f"{count(len(found.changes), 'change')}. To apply: dispatch land {task['id']}"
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


def show(args: argparse.Namespace, found: Changes, last: str, *, diff: bool = False) -> None:
    reply = dataclasses.asdict(found)
    lines = []
    for change, fields in zip(found.changes, reply["changes"], strict=True):
        lines.append(_line(found, change))
        if diff:
            changed = list(_diff(found, change))
            fields["diff"] = "\n".join(changed)
            lines += changed
    if found.spared:
        lines.append(f"Never landed: {', '.join(map(_name, found.spared))}")
    common.show(args, reply, "\n".join([*lines, last]))


def _name(path: str) -> str:
    """The task chose the name, so it must not be able to pass for another line."""
    return path if path.isprintable() else ascii(path)


def _line(found: Changes, change: Change) -> str:
    line = f"{change.action:9}{_name(change.path)}{'/' * (change.kind == 'folder')}"
    if change.kind == "link" and change.action != "deleted":
        line += f" -> {_name(os.readlink(Path(found.layer, change.path)))}"
    if change.action == "mode":
        line += f" ({change.mode:o})"
    return f"{line}  CONFLICT: also changed outside" if change.conflict else line


def _diff(found: Changes, change: Change) -> Iterator[str]:
    if change.kind != "file" or change.action == "mode":
        return
    old, new = Path(found.project, change.path), Path(found.layer, change.path)
    before = _text(old) if change.action in ("edited", "deleted") else []
    after = [] if change.action == "deleted" else _text(new)
    if before is None or after is None:
        yield "  (binary, or too large to show)"
    else:
        lines = list(difflib.unified_diff(before, after, lineterm=""))
        yield from ("  " + line.removesuffix("\n") for line in lines[2:])


def _text(path: Path) -> list[str] | None:
    if not path.is_file() or path.stat().st_size > LARGEST_DIFF:
        return None
    data = path.read_bytes()
    # Lines keep their ends, and only a line feed is one, or a change to them would show nothing.
    return None if b"\0" in data else [line.decode("utf-8", "replace") for line in io.BytesIO(data)]
