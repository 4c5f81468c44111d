"""The chain of processes above a process."""

import os
import sys
from collections.abc import Iterator
from typing import NamedTuple

lazy import psutil


class Ancestor(NamedTuple):
    pid: int
    name: str
    """The program's file name in lower case, without `.exe`. Linux keeps 15 characters."""
    argv: tuple[str, ...]
    """Empty if it cannot be read, as `name` then is except on Linux."""


if sys.platform == "linux":

    def ancestors(pid: int) -> Iterator[Ancestor]:
        """The parent of `pid`, its parent and so on, for as long as they can be inspected."""
        try:
            _, pid = _name_and_parent(pid)
            while pid:
                name, parent = _name_and_parent(pid)
                with open(f"/proc/{pid}/cmdline", "rb") as file:
                    argv = os.fsdecode(file.read()).split("\0")[:-1]
                yield Ancestor(pid, name.lower(), tuple(argv))
                pid = parent
        except OSError:
            return

    def _name_and_parent(pid: int) -> tuple[str, int]:
        with open(f"/proc/{pid}/stat", "rb") as file:
            head, _, fields = file.read().rpartition(b")")
        return os.fsdecode(head.partition(b"(")[2]), int(fields.split()[1])

else:

    def ancestors(pid: int) -> Iterator[Ancestor]:
        """The parent of `pid`, its parent and so on, for as long as they can be inspected."""
        try:
            for process in psutil.Process(pid).parents():
                argv = tuple(process.as_dict(["cmdline"])["cmdline"] or ())
                name = os.path.basename(argv[0]) if argv else ""
                yield Ancestor(process.pid, name.lower().removesuffix(".exe"), argv)
        except psutil.Error:
            return
