"""Where claims are looked for, and how their paths are shown."""

import os
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

from clivet import sniff
from clivet.errors import UsageError

_FOLDERS = ("scenarios", "probes")


def catalogue() -> Path:
    """The bundled claims. An editable install has them at the root of its checkout."""
    package = Path(__file__).parent
    return package / "catalogue" if (package / "catalogue").is_dir() else package.parents[1]


def choose(named: Sequence[str]) -> list[str]:
    """The paths named; or else the project's own claims; or else the bundled ones."""
    if named := named or _configured():
        return [locate(path) for path in named]
    own = [name for name in _FOLDERS if any(claim_files([name]))]
    return own or [str(catalogue() / name) for name in _FOLDERS]


def locate(text: str) -> str:
    """A bundled claim goes by its path inside the catalogue, wherever clivet is installed."""
    path = Path(text.partition("::")[0])
    if path.exists():
        if path.is_file() and path.suffix.lower() not in (*sniff.SUFFIXES, ".py"):
            raise UsageError(f"{text} is neither a scenario (.yaml, .yml) nor a probe (.py)")
        return text
    if path.parts[0] in _FOLDERS and (catalogue() / path).exists():
        return str(catalogue() / text)
    raise UsageError(f"there is no file or folder {path}; `clivet list` shows the claims")


def claim_files(paths: Sequence[str]) -> Iterator[tuple[Path, int]]:
    """The files under `paths` that hold claims, with a count of them, found without loading any."""
    for path in (Path(text.partition("::")[0]) for text in paths):
        if path.is_file():
            yield path, max(1, _count(path))
        for folder, inner, names in os.walk(path):
            inner[:] = [name for name in inner if name[0] != "." and name != "node_modules"]
            files = (Path(folder, name) for name in names)
            yield from ((file, count) for file in files if (count := _count(file)))


def shown(path: Path, start: Path) -> str:
    """What `clivet run` takes for this file when it is run in the folder `start`."""
    for base in (start, catalogue()):
        if path.is_relative_to(base):
            return path.relative_to(base).as_posix()
    return str(path)


def _count(file: Path) -> int:
    if file.suffix == ".py":
        return file.read_bytes().count(b"mark.claim(") if file.is_file() else 0
    return int(file.suffix.lower() in sniff.SUFFIXES and sniff.is_scenario(file))


def _configured() -> list[str]:
    try:
        project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return []
    except (OSError, ValueError) as error:
        raise UsageError(f"pyproject.toml: {error}") from None
    paths = project.get("tool", {}).get("clivet", {}).get("paths", [])
    if not isinstance(paths, list) or not all(isinstance(path, str) for path in paths):
        raise UsageError('pyproject.toml: [tool.clivet] paths is a list, such as ["scenarios"]')
    return paths
