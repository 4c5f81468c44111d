"""Files that a scenario takes from beside itself with `{from: PATH}`."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from clivet.errors import UsageError
from clivet_reports.store import is_evidence

# Python and file managers leave these about, on one machine and not on the next.
_LITTER = frozenset({"__pycache__", ".DS_Store", "Thumbs.db", "desktop.ini"})
# A copy of a whole project would otherwise change with every run and every commit.
_STATE = frozenset({".clivet", ".git", ".pytest_cache"})


def origin(content: Any, scenario: Path) -> Path | None:
    """The file or folder that `content` names, or None if the content is inline."""
    if isinstance(content, dict) and set(content) == {"from"}:
        return scenario.parent / str(content["from"])
    return None


def entries(source: Path) -> list[tuple[str, Path]]:
    """The files and folders to copy, each with its path below the destination, which is ".".

    A link stands for what it leads to, since that may lie outside the copy.
    """
    return sorted((path.relative_to(source).as_posix(), path) for path in _walk(source, ()))


def members(source: Path) -> list[tuple[str, Path]]:
    """The files among the entries."""
    return [(name, path) for name, path in entries(source) if path.is_file()]


def content(file: Path) -> bytes:
    """A script could not start with the byte-order mark or the line ends that Windows gives it."""
    data = file.read_bytes()
    script = data.removeprefix(codecs.BOM_UTF8)
    return script.replace(b"\r\n", b"\n") if script.startswith(b"#!") else data


def _walk(path: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    yield path
    if path.is_dir():
        real = path.resolve()
        if any(folder.is_relative_to(real) for folder in above):
            raise UsageError(f"cannot copy {path.name}: it is a link to a folder that holds it")
        for inner in path.iterdir():
            if inner.name not in _LITTER | _STATE and not is_evidence(inner):
                yield from _walk(inner, (*above, real))
    elif not path.is_file():
        what = "not a file or a folder" if path.exists() else "a link that leads nowhere"
        raise UsageError(f"cannot copy {path.name}: it is {what}")
