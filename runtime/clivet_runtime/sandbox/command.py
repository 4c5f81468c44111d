"""Turns a plan into the command line that runs a program under it."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from clivet_runtime import clis
from clivet_runtime.errors import DispatchError
from clivet_runtime.sandbox import plan
from clivet_runtime.system.paths import find_program

# What a program needs although it lies in a scratch folder: name service, and all of NixOS.
_SYSTEM = ("/etc/resolv.conf", "/run/current-system")


def unavailable(env: Mapping[str, str]) -> str | None:
    """Why there is no sandbox here, as far as can be told without starting one."""
    if sys.platform != "linux":
        return "the file sandbox needs Linux"
    if find_program("bwrap", env) is None:
        return "the file sandbox needs bubblewrap, and there is no bwrap on PATH"
    return None


def confine(
    argv: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    writable: Sequence[Path],
    hide: Sequence[Path],
    programs: Sequence[Path] = (),
) -> list[str]:
    """The command that runs `argv` with nothing to write to but `writable`, and with no overlay.

    `hide` is emptied, but for `programs` and this Python, which stay readable.
    """
    masks = [path.resolve() for path in hide]
    laid_out = lay_out(argv, env, writable=writable, masks=masks, programs=programs)
    return wrap(argv, laid_out, cwd, env)


def lay_out(
    argv: Sequence[str],
    env: Mapping[str, str],
    *,
    overlays: Sequence[plan.Layer] = (),
    writable: Sequence[Path] = (),
    readable: Sequence[Path] = (),
    programs: Sequence[Path] = (),
    masks: Sequence[Path],
) -> plan.Plan:
    """Plan the mounts for this machine. `masks` are taken as they are, so resolve them first."""
    if reason := unavailable(env):
        raise DispatchError(reason)
    program = Path(find_program(argv[0], env) or argv[0])
    needed = [*programs, program.parent, program.resolve().parent, program, *map(Path, _SYSTEM)]
    needed += [Path(sys.prefix), Path(sys.base_prefix), *_own_packages()]
    needed = [path for path in needed if path.is_absolute() and path.exists()]
    scratch = [*plan.SCRATCH, env.get("XDG_RUNTIME_DIR"), env.get("TMPDIR")]
    empty = [Path(path).resolve() for path in scratch if path and os.path.isdir(path)]
    return plan.plan(
        overlays=overlays,
        writable=[path.resolve() for path in writable],
        readable=[path.resolve() for path in readable],
        programs=[path.resolve() for path in needed],
        links={link: to for path in (*needed, Path(sys.executable)) for link, to in _links(path)},
        masks=masks,
        scratch=empty,
        is_folder=lambda path: os.path.isdir(path) if os.path.exists(path) else None,
    )


def wrap(argv: Sequence[str], laid_out: plan.Plan, cwd: Path, env: Mapping[str, str]) -> list[str]:
    bubblewrap = str(find_program("bwrap", env))
    as_root = sys.platform == "linux" and os.geteuid() == 0
    command = [bubblewrap, *plan.options(laid_out, cwd.resolve(), as_root=as_root), "--", *argv]
    if not laid_out.whiteouts:
        return command
    overlays = [
        str(word)
        for layer, paths in laid_out.whiteouts.items()
        for word in (layer.path, layer.store, len(paths), *paths)
    ]
    enter = str(Path(__file__).with_name("enter.py"))
    return [sys.executable, "-I", "-S", enter, *overlays, "--", *command]


def _own_packages() -> list[Path]:
    """An editable install has them outside the environment."""
    modules = [__name__, *(type(cli).__module__ for cli in clis.every())]
    return [Path(str(sys.modules[name.partition(".")[0]].__file__)).parent for name in modules]


def _links(path: Path) -> Iterator[tuple[Path, str]]:
    """Each link on the way to an existing path, such as pyenv and uv put before an interpreter."""
    for step in (*path.parents, path):
        if step.is_symlink():
            link = step.parent.resolve() / step.name
            yield link, os.readlink(link)
            yield from _links(link.parent / link.readlink())
