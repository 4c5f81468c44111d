"""Finds where a user's own source names the flag, field, tool or setting of a finding."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from clivet_reports.errors import ReportError
from clivet_reports.surveys.findings import Finding

_SKIPPED = frozenset((".git", ".clivet", "node_modules", "__pycache__", "target", "dist"))
_LARGEST_BYTES = 2**21
_MOST_FOR_A_NAME = 3


def mark(findings: Sequence[Finding], paths: Sequence[Path]) -> None:
    """Fill in each finding's `mentions`, and put the items that are named first."""
    names = {name for finding in findings for item in finding.items for name in item.names}
    places: dict[str, list[str]] = defaultdict(list)
    either = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    pattern = re.compile(rf"(?<![\w-])(?:{either})(?![\w-])")
    for file in _files(paths):
        content = file.read_bytes()
        if b"\0" in content:
            continue
        for number, line in enumerate(content.decode(errors="replace").split("\n"), 1):
            for name in dict.fromkeys(pattern.findall(line)):
                places[name].append(f"{file.as_posix()}:{number}: {name}")
    for finding in findings:
        finding.items.sort(key=lambda item: not any(name in places for name in item.names))
        named = dict.fromkeys(name for item in finding.items for name in item.names)
        finding.mentions = [at for name in named for at in places.get(name, ())[:_MOST_FOR_A_NAME]]


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_file():
            yield path
        elif not path.is_dir():
            raise ReportError(f"--in: there is no file or folder {path}")
        for folder, inner, names in path.walk():
            own = (
                n for n in inner if n not in _SKIPPED and not (folder / n / "pyvenv.cfg").exists()
            )
            inner[:] = sorted(own)
            files = (folder / name for name in sorted(names))
            yield from (f for f in files if f.is_file() and f.stat().st_size <= _LARGEST_BYTES)
