"""The folders whose settings, and whose trust, bear on a task's directory."""

import contextlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
lazy import tomllib

from clivet_runtime.paths import user_home


def scope(cwd: Path) -> list[Path]:
    """Nearest first. It ends with the repository: trust says nothing of a clone in a folder."""
    folders = []
    for folder in (cwd.resolve(), *cwd.resolve().parents):
        folders.append(folder)
        if os.path.exists(folder / ".git"):
            return [*folders, *_main_worktree(folder)]
    return folders


def settings_in(cwd: Path, env: Mapping[str, str], names: Iterable[str]) -> list[str]:
    """Which of the names a CLI would find from here. Those in the home are the user's own."""
    folders = {*scope(cwd), *cwd.resolve().parents} - {Path(user_home(env)).resolve()}
    return [name for name in names if any(os.path.lexists(folder / name) for folder in folders)]


def nearest(cwd: Path, projects: Any, key: str) -> Any:
    """What a CLI's table of projects, by path, says under `key` of the nearest one in scope."""
    entries = projects.items() if isinstance(projects, dict) else ()
    said = {Path(path): it[key] for path, it in entries if isinstance(it, dict) and key in it}
    return next((said[folder] for folder in scope(cwd) if folder in said), None)


def read_toml(path: Path) -> dict[str, Any]:
    """A CLI's settings. If they are damaged, that is for the CLI to say."""
    with contextlib.suppress(OSError, ValueError):
        return tomllib.loads(path.read_text("utf-8-sig"))
    return {}


def _main_worktree(folder: Path) -> list[Path]:
    """Any folder can claim to be a worktree, so the repository must name it too."""
    with contextlib.suppress(OSError, ValueError):
        entry = (folder / _first_line(folder / ".git").removeprefix("gitdir: ")).resolve()
        named = (entry / _first_line(entry / "gitdir")).resolve()
        if entry.parts[-3:-1] == (".git", "worktrees") and named == folder / ".git":
            return [entry.parents[2]]
    return []


def _first_line(path: Path) -> str:
    if not path.is_file():
        raise FileNotFoundError(path)
    with path.open("rb") as file:
        return os.fsdecode(file.readline(8192).rstrip(b"\r\n"))
