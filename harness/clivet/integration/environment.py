"""The environment of a user's program in a lab, and the launchers by which it reaches a CLI."""

import json
import os
import shlex
import sys
from collections.abc import Collection
from pathlib import Path

from clivet import builds, clis
from clivet.integration import outside
from clivet.integration.preload.clivet_redirect import VARIABLE
from clivet.lab import Lab, folders

_PRELOAD = Path(__file__).with_name("preload")
_LOOPBACK = "127.0.0.1,localhost,::1"
_THE_USERS_OWN = ("LANG", "SHELL", "TERM", "USER")


def for_program(lab: Lab, passed: Collection[str]) -> dict[str, str]:
    """The program keeps the user's network, for its packages. The CLIs get the lab's proxy."""
    theirs = outside.variables(os.environ, passed)
    ours = {name: value for name, value in lab.env.items() if not _is_proxy(name)}
    env = theirs | ours | {name: theirs[name] for name in _THE_USERS_OWN if name in theirs}
    # Tests that need a key often skip themselves without the usual variable.
    env |= {clis.dialect(cli).key_variable: lab.model.key for cli in lab.builds}
    env["PATH"] = _path(lab)
    for name in ("NO_PROXY", "no_proxy") if os.name != "nt" else ("NO_PROXY",):
        env[name] = _joined(",", _LOOPBACK, theirs.get(name))
    redirects = {each.bundled: _launcher(lab, cli) for cli, each in clis.integrations().items()}
    preload = json.dumps(str(_PRELOAD / "redirect.cjs"), ensure_ascii=False)
    return env | {
        VARIABLE: json.dumps(redirects),
        "NODE_OPTIONS": _joined(" ", theirs.get("NODE_OPTIONS"), f"--require {preload}"),
        "PYTHONPATH": _joined(os.pathsep, str(_PRELOAD), theirs.get("PYTHONPATH")),
        "CLIVET_CACHE": str(builds.cache_directory()),
    }


def place_launchers(lab: Lab) -> None:
    """A launcher notes its start, and restores what a program took out of the environment."""
    if sys.platform == "win32":
        return
    lines = [
        f"export {name}={shlex.quote(value)}"
        if _is_proxy(name)
        else f'[ -n "${{{name}+set}}" ] || export {name}={shlex.quote(value)}'
        for name, value in lab.env.items()
    ]
    for cli, build in lab.builds.items():
        note = f"true 2>/dev/null >> {shlex.quote(str(start_mark(lab, cli)))}"
        start = f'exec {shlex.quote(str(build.executable))} "$@"'
        folders.write_script(lab.root / "bin" / cli, "\n".join([*lines, note, start]))


def start_mark(lab: Lab, cli: str) -> Path:
    return lab.root / "gates" / f"{cli}.started"


def proxies(env: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if _is_proxy(name)}


def _launcher(lab: Lab, cli: str) -> str:
    """For a CLI that is not in the lab, this is the stub that says so."""
    return str(lab.executable(cli) if cli in lab.builds else lab.root / "bin" / cli)


def _path(lab: Lab) -> str:
    """The lab's own folders, then the user's in their order: `python` must stay theirs."""
    entries = lab.env["PATH"].split(os.pathsep)
    first = entries[: entries.index(str(lab.root / "bin")) + 1]
    return os.pathsep.join(dict.fromkeys([*first, *os.get_exec_path(), *entries]))


def _is_proxy(name: str) -> bool:
    return name.upper() in ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")


def _joined(separator: str, *parts: str | None) -> str:
    return separator.join(filter(None, parts))
