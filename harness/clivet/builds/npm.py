"""The user's own npm client, which honours their mirror and proxy and checks integrity."""

import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

from clivet.errors import ClivetError


class NotPublished(ClivetError):
    """The registry has no such package or version."""


def view(spec: str, field: str) -> list[str]:
    """The values of a field. npm 11 prints a lone one bare, and npm 12 puts all in a list."""
    found = _npm("view", spec, field)
    values = found if isinstance(found, list) else [found]
    flat = [value for each in values for value in (each if isinstance(each, list) else [each])]
    if not flat or not all(isinstance(value, str) for value in flat):
        raise ClivetError(f"`npm view {spec} {field}` gave no {field}")
    return flat


def pack(spec: str, folder: Path) -> Path:
    """Download a package's tarball into an empty folder, without running any of it."""
    _npm("pack", spec, "--ignore-scripts", "--pack-destination", str(folder))
    return next(folder.glob("*.tgz"))


def install(spec: str, folder: Path) -> None:
    """Put a package and its dependencies in `node_modules` there, without running any of it."""
    folder.mkdir()
    quiet = ("--ignore-scripts", "--no-audit", "--no-fund", "--no-save", "--no-package-lock")
    _npm("install", spec, "--prefix", str(folder), "--global=false", "--bin-links", *quiet)
    # It names the registry that was asked, so the same build would differ between machines.
    (folder / "node_modules" / ".package-lock.json").unlink(missing_ok=True)


def _npm(command: str, spec: str, *arguments: str) -> Any:
    npm = shutil.which("npm")
    if npm is None:
        raise ClivetError(
            f"npm is needed to fetch {spec}, and is not on PATH. Install Node.js, "
            "or name a binary that you have with --cli NAME=/path/to/binary"
        )
    done = subprocess.run(
        [npm, command, spec, *arguments, "--json", "--no-update-notifier"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode == 0:
        return json.loads(done.stdout or "null")
    if "E404" in done.stderr or "ETARGET" in done.stderr:
        raise NotPublished(f"npm has no {spec}")
    reason = " ".join(done.stderr.splitlines()[:3])
    raise ClivetError(f"npm could not get {spec}. Check your network and npm's settings. {reason}")
