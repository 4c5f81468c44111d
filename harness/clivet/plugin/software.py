"""The user's own software that a claim reaches, which is as much part of a cell as the CLI is."""

import hashlib
import json
import os
import re
import subprocess
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
lazy from importlib import metadata

from clivet import builds, clis, locations, sniff
from clivet.builds import hashes
from clivet.environment import base_environment
from clivet_reports import store
from clivet_reports.record import Software
from clivet_runtime.system import paths

# These run the user's software, and differ from one machine to the next.
_TOOLS = re.compile(r"(python[\d.]*|node|npm|npx|uvx?|(ba|z|da)?sh|git|env|clivet|dispatch)")
_SYSTEM = ("/bin", "/sbin", "/usr/bin", "/usr/sbin")
_PAGES = (".md", ".html", ".svg", ".png")  # Publishing the evidence must not make it stale.
_NOT_SHIPPED = frozenset({"tests", "test", "docs", "examples", "probes", "conftest", "setup"})
_LONGEST_TEXT = 1 << 20
_DIGITS = 16


def is_bundled(claim_file: Path) -> bool:
    return any(
        claim_file.is_relative_to(locations.catalogue() / n) for n in ("scenarios", "probes")
    )


def reached(
    project: Path,
    text: str,
    needs: Collection[str] = (),
    commands: Collection[str] = (),
    copies: Mapping[str, Mapping[str, Path]] = {},
) -> tuple[Software, ...]:
    """What the claim needs, starts or copies, and what of the project it names in `text`."""
    found = {_copy(name, files, project) for name, files in copies.items()}
    small = (
        f for each in copies.values() for f in each.values() if f.stat().st_size < _LONGEST_TEXT
    )
    texts = [text, *(file.read_text(encoding="latin-1") for file in small)]
    words = {word for each in texts for word in re.findall(r"\w+(?:-\w+)*", each)}
    for name in {*needs, *commands, *(words & _own_programs(project))}:
        program = paths.find_program(name, base_environment(Path()))
        if program is None or _TOOLS.fullmatch(Path(name).name) or name in clis.names():
            continue
        if name in needs or os.path.dirname(program) not in _SYSTEM:
            found.add(_program(Path(program), project))
    found |= {_distribution(dist) for dist, names in _own_distributions() if names & words}
    return tuple(sorted(found))


@cache
def whole(project: Path) -> tuple[Software, ...]:
    """A project's own tests can reach all of its code, which is what git tracks."""
    if not (files := set(filter(_is_code, _tracked(project)))):
        return ()
    version, commit, digest = _version(project), _commit(project), _digest(files, project)
    return (Software(name="project", version=version, commit=commit, digest=digest),)


def _copy(name: str, files: Mapping[str, Path], project: Path) -> Software:
    """Only which files can be run: their content is in the claim's own digest."""
    runnable = sorted(inner for inner, file in files.items() if file.stat().st_mode & 0o100)
    digest = hashlib.sha256(json.dumps(runnable).encode("ascii")).hexdigest()[:_DIGITS]
    return Software(
        name=name, version=_version(project), commit=_commit(project), digest=digest, copied=True
    )


@cache
def _program(program: Path, project: Path) -> Software:
    """A program is often a stub that stays the same while the package behind it changes."""
    real = program.resolve()
    prefix = real.parent.parent
    sites = [*prefix.glob("lib/python*/site-packages"), *prefix.glob("Lib/site-packages")]
    for dist in metadata.distributions(path=[str(site) for site in sites]):
        if real.stem in _scripts(dist):
            return _distribution(dist)
    home = next((up for up in real.parents if _manifest(up / "package.json").get("bin")), None)
    if home:
        files = {*(_tracked(home) or _below(home)), *_below(real.parent)}
    elif real.is_relative_to(project.resolve()):
        home, files = project.resolve(), set(_tracked(project.resolve()))
    else:
        return Software(name=program.stem, digest=_digest({real}, real.parent))
    digest = _digest({real, *filter(_is_code, files)}, home)
    return Software(name=program.stem, version=_version(home), commit=_commit(home), digest=digest)


@cache
def _distribution(dist: metadata.Distribution) -> Software:
    if source := _editable_source(dist):
        files = {file for module in _modules(dist, source) for file in _below(module)}
        version = _version(source) or dist.version
        digest = _digest(files, source)
        return Software(name=dist.name, version=version, commit=_commit(source), digest=digest)
    site = Path(str(dist.locate_file("")))
    files = {site / file for file in dist.files or () if _is_installed_code(file.parts)}
    return Software(name=dist.name, version=dist.version, digest=_digest(files, site))


def _is_installed_code(parts: tuple[str, ...]) -> bool:
    return parts[0] != ".." and not parts[0].endswith("-info") and "__pycache__" not in parts


@cache
def _own_distributions() -> list[tuple[metadata.Distribution, set[str]]]:
    """Those installed from a folder or a file and not from an index, with the names they add."""
    found = []
    for dist in metadata.distributions():
        if dist.origin and dist.origin.url.startswith("file:") and dist.name != "clivet":
            source = _editable_source(dist)
            installed = (file.parts for file in dist.files or ())
            tops = [parts[0] for parts in installed if _is_installed_code(parts)]
            modules = _modules(dist, source) if source else map(Path, tops)
            found.append((dist, _scripts(dist) | {module.stem for module in modules}))
    return found


def _editable_source(dist: metadata.Distribution) -> Path | None:
    editable = getattr(getattr(dist.origin, "dir_info", None), "editable", False)
    return Path.from_uri(dist.origin.url) if editable and dist.origin else None


def _modules(dist: metadata.Distribution, source: Path) -> set[Path]:
    roots = {source, source / "src"}
    for file in dist.files or ():
        if file.suffix == ".pth":
            roots |= {Path(line) for line in file.read_text().splitlines() if os.path.isabs(line)}
    modules = {file.parent for root in roots for file in root.glob("*/__init__.py")}
    modules |= {file for root in roots for file in root.glob("*.py")}
    return {module for module in modules if module.stem not in _NOT_SHIPPED}


def _scripts(dist: metadata.Distribution) -> set[str]:
    return dist.entry_points.select(group="console_scripts").names


@cache
def _own_programs(project: Path) -> set[str]:
    """Those on PATH that the project holds, and not an environment inside it."""
    found = set()
    for folder in map(Path, os.get_exec_path()):
        with suppress(OSError):
            if not (folder.parent / "pyvenv.cfg").exists() and str(folder) not in _SYSTEM:
                programs = (path for path in folder.iterdir() if _is_own(path, project))
                found |= {path.stem for path in programs}
    return found


def _is_own(program: Path, project: Path) -> bool:
    real = program.resolve() if program.is_symlink() else program
    # A run in the home folder has no project, and all that is installed there is not one.
    inside = real.is_relative_to(project) and not Path.home().is_relative_to(project)
    return inside and "node_modules" not in real.parts


def _below(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for folder, inner, names in path.walk():
        inner[:] = [n for n in inner if n[0] != "." and n not in ("node_modules", "__pycache__")]
        yield from (folder / name for name in names if name[0] != ".")


def _is_code(file: Path) -> bool:
    is_ours = store.is_evidence(file) or sniff.count_claims(file)
    return file.suffix.lower() not in _PAGES and not is_ours


def _tracked(folder: Path) -> list[Path]:
    names = _git(folder, "ls-files", "-z").split("\0")
    return [folder / name for name in names if name and name[0] != "."]


@cache
def _commit(folder: Path) -> str:
    is_tracked = bool(_tracked(folder))
    return _git(folder, "rev-parse", "--short=7", "HEAD").strip() if is_tracked else ""


@cache
def _git(folder: Path, *words: str) -> str:
    with suppress(OSError, subprocess.CalledProcessError):
        argv = ["git", "-C", str(folder), *words]
        quiet = subprocess.DEVNULL
        return os.fsdecode(subprocess.check_output(argv, stdin=quiet, stderr=quiet))
    return ""


@cache
def _version(folder: Path) -> str:
    tables = [
        _manifest(folder / "pyproject.toml").get("project"),
        _manifest(folder / "package.json"),
        _manifest(folder / "Cargo.toml").get("package"),
    ]
    versions = (table.get("version") for table in tables if isinstance(table, dict))
    return next((version for version in versions if isinstance(version, str)), "")


def _manifest(file: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        text = file.read_text(encoding="utf-8-sig")
        data = json.loads(text) if file.suffix == ".json" else tomllib.loads(text)
        return data if isinstance(data, dict) else {}
    return {}


def _digest(files: Collection[Path], base: Path) -> str:
    named = {Path(os.path.relpath(f, base)).as_posix(): f for f in files if f.is_file()}
    return hashes.of_files(named, builds.hash_memory())[:_DIGITS]
