"""Private directories, and the program behind a command's name."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


def private_dir(path: "str | os.PathLike[str]") -> None:
    """Create the directory if need be, and close it to other users."""
    os.makedirs(path, mode=0o700, exist_ok=True)
    if sys.platform != "win32":
        status = os.stat(path)
        if status.st_uid != os.geteuid():
            raise PermissionError(f"{os.fspath(path)} belongs to another user")
        if status.st_mode & 0o077:
            os.chmod(path, 0o700)


def find_program(name: str, env: "Mapping[str, str]") -> str | None:
    """The absolute path that `name`, a command or a path, has under the PATH of `env`."""
    import shutil

    # A relative entry would make the answer depend on this process's own directory.
    folders = [entry for entry in env.get("PATH", "").split(os.pathsep) if os.path.isabs(entry)]
    found = shutil.which(name, path=os.pathsep.join(folders))
    return found and os.path.abspath(found)
