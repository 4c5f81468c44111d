"""Files that a scenario takes from beside itself with `{from: PATH}`."""

import codecs
from pathlib import Path
from typing import Any

# Python and file managers leave these about, on one machine and not on the next.
_LITTER = frozenset({"__pycache__", ".DS_Store", "Thumbs.db", "desktop.ini"})


def origin(content: Any, scenario: Path) -> Path | None:
    """The file or folder that `content` names, or None if the content is inline."""
    if isinstance(content, dict) and set(content) == {"from"}:
        return scenario.parent / str(content["from"])
    return None


def members(source: Path) -> list[tuple[str, Path]]:
    """The files to copy, each with its path below the destination, which is "." for a lone file."""
    files = source.rglob("*") if source.is_dir() else [source]
    return sorted(
        (file.relative_to(source).as_posix(), file)
        for file in files
        if file.is_file() and _LITTER.isdisjoint(file.relative_to(source).parts)
    )


def content(file: Path) -> bytes:
    """A script could not start with the byte-order mark or the line ends that Windows gives it."""
    data = file.read_bytes()
    script = data.removeprefix(codecs.BOM_UTF8)
    return script.replace(b"\r\n", b"\n") if script.startswith(b"#!") else data
