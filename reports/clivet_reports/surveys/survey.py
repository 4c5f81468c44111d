"""A survey as it is stored: flat facts for each situation, in one small file for each version."""

import lzma
import re
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Struct, field

from clivet_reports.errors import ReportError
from clivet_reports.files import replace_file
from clivet_reports.store import SURVEYS
from clivet_reports.versions import version_key

FORMAT = 1
SEPARATOR = "\t"
"""Stands between the topic of a fact's key and each part of its path."""
FROM_CODE = " (from code)"
"""Ends the name of a tool that the model can call only from the code that another tool runs."""

_SUFFIX = ".json.xz"
_NAME = re.compile(r"(.+?)-(\d.*?)-([a-z]+\d*-\w+(?:-musl)?)")
_LARGEST_BYTES = 64 * 2**20
_PROSE = re.compile(r"#([0-9a-f]{12}):(\d+)")

type Facts = dict[str, tuple[str, ...]]
"""Each key, with the values that were seen for it in order."""


class Observed(Struct, omit_defaults=True):
    """What one version did in one situation."""

    about: str
    digest: str
    """Of the situation's definition. Only the same situation is compared."""
    scenes: dict[str, Facts] = field(default_factory=dict)
    commands: list[str] = field(default_factory=list)
    opt_out: bool = False
    cut: str = ""
    """How the CLI fell short of the situation's end, if it did."""
    words: str = ""
    """What it said then."""
    error: str = ""
    """Why the situation could not be played. That says nothing about the CLI."""


class Survey(Struct, kw_only=True):
    format: int = FORMAT
    cli: str
    version: str
    platform: str
    sha256: str
    date: str
    situations: dict[str, Observed]


class _Format(Struct):
    format: int


def prose_value(digest: str, size: int) -> str:
    return f"#{digest}:{size}"


def prose_of(value: str) -> tuple[str, int] | None:
    """The hash and the size of the text that a value stands for."""
    return (found[1], int(found[2])) if (found := _PROSE.fullmatch(value)) else None


def path_of(evidence: Path, cli: str, version: str, platform: str) -> Path:
    return evidence / SURVEYS / (re.sub(r"[^\w.+-]", "_", f"{cli}-{version}-{platform}") + _SUFFIX)


def write(evidence: Path, survey: Survey) -> Path:
    path = path_of(evidence, survey.cli, survey.version, survey.platform)
    replace_file(path, lzma.compress(msgspec.json.encode(survey)))
    return path


def read(path: Path) -> Survey:
    try:
        with lzma.open(path) as file:
            content = file.read(_LARGEST_BYTES + 1)
        if len(content) > _LARGEST_BYTES:
            raise ReportError(f"{path}: a survey is at most {_LARGEST_BYTES >> 20} MB")
        if (found := msgspec.json.decode(content, type=_Format).format) > FORMAT:
            raise ReportError(f"{path}: format {found} is newer than {FORMAT}: upgrade clivet")
        return msgspec.json.decode(content, type=Survey)
    except (OSError, EOFError, lzma.LZMAError, msgspec.DecodeError) as error:
        raise ReportError(f"{path}: damaged survey ({error}); delete it to take it again") from None


def index(evidence: Path) -> dict[tuple[str, str], dict[str, Path]]:
    """For each CLI and platform, the file of each version, oldest first. No file is opened."""
    found: dict[tuple[str, str], dict[str, Path]] = {}
    for path in sorted(evidence.glob(f"**/{SURVEYS}/*{_SUFFIX}")):
        name = _NAME.fullmatch(path.name.removesuffix(_SUFFIX))
        if name:
            found.setdefault((name[1], name[3]), {})[name[2]] = path
    return {line: _by_version(paths) for line, paths in sorted(found.items())}


def load(evidence: Path) -> list[Survey]:
    """Every survey in a folder of evidence, by CLI, platform and version."""
    return [read(path) for paths in index(evidence).values() for path in paths.values()]


def _by_version(paths: Mapping[str, Path]) -> dict[str, Path]:
    return {version: paths[version] for version in sorted(paths, key=version_key)}
