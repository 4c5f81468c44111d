"""Process trees that leave no survivor.

A tree is a program and everything that it starts, whatever they do to get away. It ends when the
program exits, when it is stopped, or when this process dies, even by SIGKILL.
"""

import errno
import os
import sys
from collections.abc import Mapping, Sequence

from clivet_runtime.system.paths import command
from clivet_runtime.system.tree import Tree

if sys.platform == "win32":
    from clivet_runtime.system.windows import processes as _native
else:
    from clivet_runtime.system.posix import processes as _native

__all__ = ["Reserve", "Tree", "is_keeper", "start", "sweep"]

Reserve = _native.Reserve
is_keeper = _native.is_keeper


async def start(
    argv: Sequence[str | os.PathLike[str]],
    cwd: str | os.PathLike[str],
    env: Mapping[str, str],
    *,
    records: str | os.PathLike[str] | None = None,
    limit: int = 1 << 26,
    reserve: Reserve | None = None,
) -> Tree:
    """Start `argv` with exactly `env`, in a session of its own with no terminal.

    Raises OSError as `subprocess` does. While the tree lives it is noted in the directory
    `records`, for `sweep`. `limit` is the longest line that its stdout and stderr accept. With
    a `reserve`, the start need not wait for the keeper that holds the tree.
    """
    words, cwd = [os.fspath(word) for word in argv], os.path.abspath(cwd)
    if "\0" in "".join([*words, cwd, *env, *env.values()]):
        raise OSError(errno.EINVAL, "a null byte in the command or its environment", words[0])
    # No system can pass these on, though each can hand them to us.
    env = {name: value for name, value in env.items() if name and "=" not in name}
    if os.path.dirname(words[0]):
        words[0] = os.path.join(cwd, words[0])
    words[:1] = command(words[0], env)
    noted = os.fspath(records) if records else None
    return await _native.start(words, cwd, env, noted, limit, reserve)


def sweep(records: str | os.PathLike[str]) -> None:
    """Kill what is left of the trees that a dead process noted in `records`, and wait for it."""
    _native.sweep(os.fspath(records))
