"""Private directories, and the program behind a command's name."""

import errno
import os
import sys
lazy import shutil
lazy from collections.abc import Mapping

lazy from clivet_runtime.system.windows import shims

if sys.platform == "win32":
    lazy from clivet_runtime.system.windows.folders import create_private


def private_dir(path: str | os.PathLike[str]) -> None:
    """Create the directory if need be, closed to other users.

    On Windows, one that exists keeps the access list that it has.
    """
    if sys.platform == "win32":
        if not os.path.isdir(path):
            create_private(os.path.abspath(path))
    else:
        os.makedirs(path, mode=0o700, exist_ok=True)
        status = os.stat(path)
        if status.st_uid != os.geteuid():
            raise PermissionError(f"{os.fspath(path)} belongs to another user")
        if status.st_mode & 0o077:
            os.chmod(path, 0o700)


def find_program(name: str, env: Mapping[str, str]) -> str | None:
    """The absolute path that `name`, a command or a path, has under the PATH of `env`."""
    if sys.platform == "win32":
        return shims.find(name, _search_path(env))
    else:  # noqa: RET505  mypy skips a platform's code only in a branch
        found = shutil.which(name, path=os.pathsep.join(_search_path(env)))
        return found and os.path.abspath(found)


def command(name: str, env: Mapping[str, str]) -> list[str]:
    """The start of a command line that runs `name` with no shell in between.

    An npm `.cmd` shim becomes the program behind it. Any other batch file raises OSError.
    """
    program = find_program(name, env) or (name if os.path.dirname(name) else None)
    if program is None:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)
    if sys.platform == "win32":
        return shims.unwrap(program, _search_path(env))
    return [program]


def _search_path(env: Mapping[str, str]) -> list[str]:
    # A relative entry would make the answer depend on this process's own directory.
    entries = (entry.strip('"') for entry in env.get("PATH", "").split(os.pathsep))
    return [entry for entry in entries if os.path.isabs(entry)]
