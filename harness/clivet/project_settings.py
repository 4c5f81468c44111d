"""What a project sets under `[tool.clivet]` in its `pyproject.toml`."""

import stat
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from difflib import get_close_matches
from itertools import takewhile
from pathlib import Path

from clivet.errors import UsageError


@dataclass(frozen=True)
class ProjectSettings:
    paths: Sequence[str] = ()
    """The project's own claims."""
    claims: Sequence[str] = ()
    """The ids of bundled claims that it relies on."""
    clis: Sequence[str] = ()
    """The builds that a run covers when it names none."""
    pass_env: Sequence[str] = ()
    """Variables that its own tests get although they look like secrets."""


def top(start: Path) -> Path:
    """The nearest folder that is the top of a repository or package, or else `start`."""
    # A folder that anyone can write in, such as /tmp, may hold a stranger's files.
    folders = (start, *takewhile(lambda up: not up.stat().st_mode & stat.S_ISVTX, start.parents))
    marks = (".git", "pyproject.toml")
    return next((f for f in folders if any((f / mark).exists() for mark in marks)), start)


def around(start: Path) -> ProjectSettings:
    return read(top(start))


def read(folder: Path) -> ProjectSettings:
    file = folder / "pyproject.toml"
    try:
        table = (
            tomllib.loads(file.read_text(encoding="utf-8-sig")).get("tool", {}).get("clivet", {})
        )
    except FileNotFoundError:
        return ProjectSettings()
    except (OSError, ValueError) as error:
        raise UsageError(f"{file}: {error}") from None
    if not isinstance(table, dict):
        raise UsageError(f"{file}: write [tool.clivet] as a table")
    keys = [field.name for field in fields(ProjectSettings)]
    lists = {}
    for written, value in table.items():
        key = written.replace("-", "_")
        if key not in keys:
            near = get_close_matches(key.lower(), keys, n=1)
            hint = f"did you mean {near[0]}?" if near else f"it takes {', '.join(keys)}"
            raise UsageError(f"{file}: [tool.clivet] has no key {written}; {hint}")
        lists[key] = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in lists[key]):
            raise UsageError(f"{file}: {written} under [tool.clivet] takes a list of strings")
    return ProjectSettings(**lists)
