"""Which processes are using something, found without touching it or them."""

import os
import stat
import sys
from contextlib import suppress

lazy import psutil

_CLOCK_SLACK_SECS = 2


def running_since(pid: int, moment: float) -> bool:
    """Whether the process that had this id at `moment` still runs. Ids are used again."""
    with suppress(psutil.Error, ValueError, OverflowError):
        process = psutil.Process(pid)
        alive = process.status() != psutil.STATUS_ZOMBIE
        return alive and process.create_time() <= moment + _CLOCK_SLACK_SECS
    return False


if sys.platform == "linux":

    def writers(path: os.PathLike[str]) -> list[int]:
        """The visible processes that have the file open for writing."""
        target = os.path.realpath(path)
        pids = [int(name) for name in os.listdir("/proc") if name.isdigit()]
        return [pid for pid in pids if _writes(pid, target)]

    def _writes(pid: int, target: str) -> bool:
        with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as descriptors:
            for link in descriptors:
                with suppress(OSError):
                    if os.readlink(link) == target and os.lstat(link).st_mode & stat.S_IWUSR:
                        return True
        return False

else:

    def writers(path: os.PathLike[str]) -> list[int]:
        """The other visible processes that have the file open. The mode cannot be seen here."""
        target = os.path.normcase(os.path.realpath(path))
        return [
            process.pid
            for process in psutil.process_iter(["open_files"])
            if process.pid != os.getpid()
            and any(os.path.normcase(f.path) == target for f in process.info["open_files"] or ())
        ]
