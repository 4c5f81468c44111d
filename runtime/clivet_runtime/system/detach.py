"""Start a process that outlives its caller, and learn whether it came up."""

import os
import sys
lazy from collections.abc import Mapping, Sequence

if sys.platform == "win32":
    from clivet_runtime.system.windows.detach import start_and_listen
else:
    from clivet_runtime.system.posix.detach import start_and_listen


def start(argv: Sequence[str], env: Mapping[str, str], timeout: float) -> str:
    """Start `argv` outside our session, job and process tree, in a neutral directory.

    Returns as soon as it calls `ready` or exits, with all that it printed until then: nothing,
    if all went well. Raises TimeoutError if it does neither in time.
    """
    return start_and_listen(argv, env, timeout).decode("utf-8", "replace").strip()


def ready(log: str | os.PathLike[str] = os.devnull) -> None:
    """In the started process: let `start` return, and append further output to `log`."""
    sys.stdout.flush()
    sys.stderr.flush()
    with open(log, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
