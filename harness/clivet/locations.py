"""Where a project's claims and evidence are, and how their paths are shown."""

import os
import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from clivet import project_settings, sniff
from clivet.errors import UsageError

DEFAULT_EVIDENCE = ".clivet/evidence"

_FOLDERS = ("scenarios", "probes")
_PROBE = re.compile(r'^@pytest\.mark\.claim\(\s*"([^"]+)".*?^def (\w+)', re.MULTILINE | re.DOTALL)
_SCENARIO_ID = re.compile(r"^id: *(\S+)", re.MULTILINE)


def catalogue() -> Path:
    """The bundled claims. An editable install has them at the root of its checkout."""
    package = Path(__file__).parent
    return package / "catalogue" if (package / "catalogue").is_dir() else package.parents[1]


@cache
def project(start: Path) -> Path:
    """The top of the project with claims that `start` lies in, or else `start` itself."""
    for folder in (start, *start.parents):
        is_top = (folder / ".git").exists() or (folder / "pyproject.toml").exists()
        # Any other folder above, such as /tmp, may hold a stranger's files.
        is_ours = folder == start or any(start.is_relative_to(folder / name) for name in _FOLDERS)
        if (is_top or is_ours) and _own(folder):
            return folder
        if is_top:
            break
    return start


def evidence(chosen: str | Path | None, start: Path) -> Path:
    """The folder that `--evidence` names, or the project's. It is relative to `start`."""
    if chosen:
        return Path(chosen).expanduser()
    return Path(os.path.relpath(project(start) / DEFAULT_EVIDENCE, start))


def choose(named: Sequence[str]) -> list[str]:
    """The paths named; or else the project's own claims; or else the bundled ones."""
    if named:
        return [locate(path) for path in named]
    top = project(Path.cwd())
    own = [_located(path, [top, catalogue()]) for path in _own(top)]
    return own or [str(catalogue() / name) for name in _FOLDERS]


def locate(text: str) -> str:
    """A path counts from here, else from the top of the project, else inside the catalogue."""
    return _located(text, [Path(), project(Path.cwd()), catalogue()])


def claim_files(paths: Sequence[str | Path], suffix: str = "") -> Iterator[tuple[Path, int]]:
    """The files under `paths` that hold claims, with a count of them, found without loading any."""
    for path in map(file_of, paths):
        if path.is_file() and path.name.endswith(suffix):
            yield path, max(1, sniff.count_claims(path))
        for folder, inner, names in os.walk(path):
            inner[:] = [name for name in inner if not _is_foreign(Path(folder, name))]
            files = (Path(folder, name) for name in names if name.endswith(suffix))
            yield from ((file, count) for file in files if (count := sniff.count_claims(file)))


def file_of(target: str | Path) -> Path:
    """`probes/test_a.py::test_b` names a function in a file."""
    return Path(os.path.abspath(str(target).partition("::")[0]))


def shown(path: Path, start: Path) -> str:
    """What `clivet run` takes for this file when it is run in the folder `start`."""
    for base in (start, project(start), catalogue()):
        if path.is_relative_to(base):
            return path.relative_to(base).as_posix()
    return str(path)


def _located(text: str, bases: list[Path]) -> str:
    path = Path(text.partition("::")[0])
    if not text.partition("::")[0]:
        raise UsageError("a path is empty")
    if not path.parts or path.parts[0] not in _FOLDERS:
        bases = bases[:-1]
    for base in bases:
        if (base / path).is_file() and path.suffix.lower() not in (*sniff.SUFFIXES, ".py"):
            raise UsageError(f"{text} is neither a scenario (.yaml, .yml) nor a probe (.py)")
        if (base / path).exists():
            return str(base / text)
    folder = bases[0] / path.parent
    near = get_close_matches(path.name, os.listdir(folder) if folder.is_dir() else [], n=1)
    hint = f"did you mean {path.with_name(near[0])}?" if near else "`clivet list` shows the claims"
    raise UsageError(f"there is no file or folder {path}; {hint}")


def _is_foreign(folder: Path) -> bool:
    """An environment holds clivet itself, and so the bundled claims."""
    name = folder.name
    return name[0] == "." or name == "node_modules" or (folder / "pyvenv.cfg").exists()


def _own(top: Path) -> list[str]:
    settings = project_settings.read(top)
    usual = (name for name in _FOLDERS if any(claim_files([top / name])))
    return [*(settings.paths or usual), *map(_bundled, settings.claims)]


def _bundled(claim: str) -> str:
    known = _bundled_by_id()
    if claim.lower() not in known:
        near = get_close_matches(claim.lower(), known, n=1)
        hint = f"did you mean {near[0]}?" if near else "`clivet list` shows them outside a project"
        raise UsageError(f"[tool.clivet] names {claim}, which is no bundled claim; {hint}")
    return known[claim.lower()]


@cache
def _bundled_by_id() -> dict[str, str]:
    """Found without loading any, which is safe only because these files are ours."""
    found: dict[str, str] = {}
    for file, _ in claim_files([catalogue() / name for name in _FOLDERS]):
        text = file.read_text(encoding="utf-8")
        if file.suffix == ".py":
            found |= {id: f"{file}::{function}" for id, function in _PROBE.findall(text)}
        else:
            found[next(iter(_SCENARIO_ID.findall(text)), file.stem)] = str(file)
    return found
