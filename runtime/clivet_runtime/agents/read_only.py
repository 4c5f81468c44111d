"""On Linux, a `read` task's CLI and all that it starts see the disk through read-only mounts.

Landlock would not do: it forbids mounts, and so the CLIs' own sandboxes.
"""

import contextlib
import functools
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
lazy import subprocess

from clivet_runtime.errors import UsageError
from clivet_runtime.paths import HOME_VARIABLE, user_home

if sys.platform == "linux":
    from clivet_runtime.system.posix.confinement import is_sandboxed

_SCRATCH = ("/dev", "/proc", "/tmp", "/var/tmp")
_SCRATCH_VARIABLES = (
    *(HOME_VARIABLE, "TMPDIR", "XDG_RUNTIME_DIR"),
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"),
)


def wrap(
    argv: Sequence[str],
    env: Mapping[str, str],
    project: Iterable[Path],
    own: Iterable[Path],
    needed: bool = False,
) -> list[str]:
    """The command that runs `argv` so. Where the system forbids that, it runs unless `needed`."""
    if sys.platform != "linux":
        return list(argv)
    rules = [f"{'w' if can else 'r'}{path}" for path, can in plan(env, project, own).items()]
    return _command([*rules, *["!"] * needed], argv)


@functools.cache
def possible() -> bool:
    """Whether this system lets a process make such mounts."""
    if sys.platform != "linux":
        return False
    trial = _command(["!"], [sys.executable, "-I", "-S", "-c", ""])
    return subprocess.run(trial, cwd="/", stderr=subprocess.DEVNULL).returncode == 0


def require(agent: str, tier: str) -> None:
    """For a tier that nothing else enforces."""
    if not possible():
        raise UsageError(
            f"{agent}'s {tier} tier cannot be enforced here: it takes Linux 5.12 or later with "
            "user namespaces. Choose another --tier"
        )


def _command(rules: Sequence[str], argv: Sequence[str]) -> list[str]:
    script = str(Path(__file__).with_name("read_only_enter.py"))
    return [sys.executable, "-I", "-S", script, *rules, "--", *argv]


def plan(env: Mapping[str, str], project: Iterable[Path], own: Iterable[Path]) -> dict[Path, bool]:
    """Whether each path can be written to, outermost first. All else is read-only.

    The home's top stays open, as a CLI renews its sign-in under locks that it makes there. So do
    its hidden folders and logs, where MCP servers, hooks and credential helpers keep their state.
    """
    home = Path(user_home(env))
    entries = _entries(home)
    kept = [path for path in entries if not _holds_state(path) and not path.is_symlink()]
    scratch = [Path(path) for path in (*_SCRATCH, *map(env.get, _SCRATCH_VARIABLES)) if path]
    links = [path for folder in own for path in _entries(folder) if path.is_symlink()]
    writable: dict[Path, bool] = {}
    for paths, can in (
        (filter(_holds_state, entries), True),
        (links, True),
        ((*kept, *project), False),
        ((home, *scratch, *own), True),
    ):
        writable |= {Path(os.path.realpath(p)): can for p in paths if os.path.exists(p)}
    needed: dict[Path, bool] = {}
    for path in sorted(writable):
        around = next((needed[parent] for parent in path.parents if parent in needed), False)
        if writable[path] != around and path.parents:
            needed[path] = writable[path]
    return needed


def shares_view(pid: int, cli: int) -> bool:
    """Whether a process is confined as a task's CLI is, and no further."""
    return sys.platform == "linux" and not is_sandboxed(pid, cli)


def _holds_state(entry: Path) -> bool:
    hidden_folder = entry.name.startswith(".") and os.path.isdir(entry)
    return entry.suffix == ".log" or (hidden_folder and entry.name != ".ssh")


def _entries(folder: Path) -> list[Path]:
    with contextlib.suppress(OSError):
        return list(folder.iterdir())
    return []
