"""A lab's folders, and the programs on its PATH."""

import os
import shlex
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

import platformdirs

from clivet import clis
from clivet.builds import Build, cache_directory


def make_root() -> Path:
    root = Path(tempfile.mkdtemp(dir=_labs_directory(), prefix="")).resolve()
    for folder in ("bin", "gates", "home", "tmp", "work/.git/objects", "work/.git/refs"):
        (root / folder).mkdir(mode=0o700, parents=True)
    # The workspace is an empty repository, so that no CLI adopts one from a folder above.
    (root / "work/.git/HEAD").write_bytes(b"ref: refs/heads/main\n")
    return root


def _labs_directory() -> Path:
    # The CLIs' sandboxes leave the temporary directory writable, which would spoil their claims.
    temporary = [Path(tempfile.gettempdir()).resolve(), Path("/tmp").resolve()]
    choices = [cache_directory() / "labs", platformdirs.user_cache_path("clivet") / "labs"]
    if chosen := os.environ.get("CLIVET_LABS"):
        choices.insert(0, Path(chosen).expanduser().absolute())
    for folder in choices:
        if not any(folder.resolve().is_relative_to(parent) for parent in temporary):
            folder.mkdir(parents=True, exist_ok=True)
            return folder
    return Path("/var/tmp")


def place_programs(root: Path, builds: Mapping[str, Build], env: dict[str, str]) -> None:
    """Put the builds on the lab's PATH, and shadow the CLIs that the machine may have."""
    if sys.platform == "win32":  # Links need a privilege there.
        folders = [str(build.executable.parent) for build in builds.values()]
        env["PATH"] = os.pathsep.join([*folders, env["PATH"]])
        for name in set(clis.names()) - set(builds):
            (root / "bin" / f"{name}.cmd").write_bytes(b"@exit /b 127\r\n")
        return
    for name in clis.names():
        if name in builds:
            (root / "bin" / name).symlink_to(builds[name].executable)
        else:
            write_script(root / "bin" / name, f"echo {name} is not in this lab >&2; exit 127")
    # A login shell resets PATH, and this is read after it does.
    (root / "home/.profile").write_bytes(os.fsencode(f"export PATH={shlex.quote(env['PATH'])}\n"))


def write_script(path: Path, line: str) -> None:
    path.unlink(missing_ok=True)
    path.write_bytes(os.fsencode(f"#!/bin/sh\n{line}\n"))
    path.chmod(0o755)
