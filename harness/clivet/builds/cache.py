"""The cache of builds. A build appears whole or not at all, and is never evicted while in use."""

import contextlib
import functools
import os
import platform
import re
import secrets
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
import platformdirs
lazy import psutil
lazy from filelock import FileLock

from clivet import clis
from clivet.builds import hashes, npm
from clivet.builds.specs import Spec, parse
from clivet.clis.base import NodePackage
from clivet.errors import ClivetError, UsageError
lazy from clivet.environment import base_environment

DEFAULT_LIMIT_GB = 10.0
_MANIFEST = "build.json"
_USER_CACHE = platformdirs.user_cache_path("clivet")  # Before a project's fixture moves HOME.

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Build:
    cli: str
    version: str
    executable: Path
    sha256: str
    folder: Path | None = None
    """Where the cache holds it. A binary that the user named has none."""

    def __str__(self) -> str:
        return f"{self.cli} {self.version}"


class _Manifest(msgspec.Struct):
    """A build as it was fetched."""

    executable: str
    sha256: str
    others: list[str] = []
    others_digest: str = ""


def cache_directory() -> Path:
    chosen = os.environ.get("CLIVET_CACHE")
    return Path(chosen).expanduser().absolute() if chosen else _USER_CACHE


def hash_memory() -> Path:
    return cache_directory() / "hashes"


def platform_tag() -> str:
    """This machine, as npm names it: `linux-x64`, `linux-x64-musl`, `darwin-arm64`, `win32-x64`."""
    machine = platform.machine().lower()
    names = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}
    libc = "-musl" if "musl" in (sysconfig.get_config_var("HOST_GNU_TYPE") or "") else ""
    return f"{sys.platform}-{names.get(machine, machine)}{libc}"


def is_cached(spec: Spec) -> bool:
    """Whether it is there and undamaged."""
    return spec.path is not None or _intact(_folder(spec)) is not None


def published_hash(cli: str, version: str) -> str | None:
    """That of the published executable, if the cache knows it."""
    manifest = _manifest(_folder(Spec(cli, version)))
    return _digest(cli, manifest) if manifest else None


def _to_stderr(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def fetch(spec: Spec | str, progress: Progress = _to_stderr) -> Build:
    """The build for a spec, downloaded if the cache lacks it or holds it damaged."""
    if isinstance(spec, str):
        spec = parse(spec)
    if spec.path:
        return _given(spec.cli, spec.path)
    assert spec.version
    folder = _folder(spec)
    if (manifest := _intact(folder)) is None:
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with _lock(folder):
                manifest = _intact(folder) or _install(spec.cli, spec.version, folder, progress)
        except OSError as error:
            raise ClivetError(f"{spec} cannot be put in the cache: {error}") from error
        _evict(sparing=folder)
    digest = _digest(spec.cli, manifest)
    return Build(spec.cli, spec.version, folder / manifest.executable, digest, folder)


def _digest(cli: str, manifest: _Manifest) -> str:
    """A Node.js package's executable only loads the other files, so they identify the build."""
    return manifest.others_digest if isinstance(clis.package(cli), NodePackage) else manifest.sha256


@contextlib.contextmanager
def in_use(build: Build) -> Iterator[None]:
    """Keep a build in the cache, and bring it back if it was evicted since it was fetched."""
    if build.folder is None or not os.access(build.folder.parent, os.W_OK):
        yield
        return
    # The mark comes before the look at the manifest, and `_evict` goes the other way round.
    mark = build.folder.with_name(f"{build.folder.name}.user-{os.getpid()}-{secrets.token_hex(4)}")
    mark.touch()
    try:
        fetch(Spec(build.cli, build.version))
        os.utime(build.folder)
        yield
    finally:
        mark.unlink()


def _folder(spec: Spec) -> Path:
    return cache_directory() / "builds" / f"{spec.cli}-{spec.version}-{platform_tag()}"


def _lock(folder: Path) -> contextlib.AbstractContextManager[object]:
    return FileLock(f"{folder}.lock")


def _manifest(folder: Path) -> _Manifest | None:
    try:
        return msgspec.json.decode((folder / _MANIFEST).read_bytes(), type=_Manifest)
    except OSError, ValueError, msgspec.DecodeError:
        return None


def _describe(folder: Path, executable: str, others: list[str]) -> _Manifest:
    files = {name: folder / name for name in others}
    digest = hashes.of_files(files, hash_memory()) if files else ""
    return _Manifest(executable, hashes.of_file(folder / executable, hash_memory()), others, digest)


def _intact(folder: Path) -> _Manifest | None:
    """The manifest, if every file is still as it says."""
    manifest = _manifest(folder)
    if manifest and os.access(folder / manifest.executable, os.X_OK):
        with contextlib.suppress(OSError):
            if _describe(folder, manifest.executable, manifest.others) == manifest:
                return manifest
    return None


def _install(cli: str, version: str, folder: Path, progress: Progress) -> _Manifest:
    package, started = clis.package(cli), time.monotonic()
    staging = folder.with_name(f".{folder.name}")
    shutil.rmtree(staging, ignore_errors=True)  # What a killed download left.
    staging.mkdir()
    try:
        why = "the cached build is damaged; " if (folder / _MANIFEST).exists() else ""
        progress(f"{cli} {version}: {why}downloading")
        target = platform_tag() if package.has_musl_build else platform_tag().removesuffix("-musl")
        spec, unpacked, tarball = package.platform_spec(version, target), staging / "package", None
        try:
            if isinstance(package, NodePackage):
                npm.install(spec, unpacked)
            else:
                tarball = npm.pack(spec, staging)
        except npm.NotPublished as error:
            raise npm.NotPublished(
                f"{cli} {version} is not published for {platform_tag()} ({error}). "
                f"`npm view {package.name} versions` lists the versions"
            ) from None
        try:
            if tarball:
                progress(f"{cli} {version}: unpacking {tarball.stat().st_size / 1e6:.0f} MB")
                _unpack(tarball, staging)
            executable = package.prepare(unpacked, ".exe" if sys.platform == "win32" else "")
            files = (path for path in unpacked.rglob("*") if path.is_file() and path != executable)
            names = [path.relative_to(unpacked).as_posix() for path in (executable, *sorted(files))]
            manifest = _describe(unpacked, names[0], names[1:])
        except (OSError, tarfile.TarError) as error:
            raise ClivetError(f"{cli} {version} could not be unpacked: {error}") from error
        (unpacked / _MANIFEST).write_bytes(msgspec.json.encode(manifest))
        shutil.rmtree(folder, ignore_errors=True)
        unpacked.rename(folder)
        progress(f"{cli} {version}: ready in {time.monotonic() - started:.0f} s")
        return manifest
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _unpack(tarball: Path, folder: Path) -> None:
    with tarfile.open(tarball, "r:gz") as archive:
        archive.extractall(folder, filter="data")


def _evict(sparing: Path) -> None:
    """Remove the builds that were used longest ago, until the cache is within its limit."""
    setting = os.environ.get("CLIVET_CACHE_GB", DEFAULT_LIMIT_GB)
    try:
        limit = float(setting) * 1e9
    except ValueError:
        raise UsageError(f"CLIVET_CACHE_GB is {setting!r}; give a number of gigabytes") from None
    with _lock(sparing.parent):
        folders = [manifest.parent for manifest in sparing.parent.glob(f"[!.]*/{_MANIFEST}")]
        sizes = {folder: _size(folder) for folder in folders}
        excess = sum(sizes.values()) - limit
        for folder in sorted(folders, key=lambda folder: folder.stat().st_mtime):
            if excess > 0 and folder != sparing and _remove_if_unused(folder):
                excess -= sizes[folder]


def _remove_if_unused(folder: Path) -> bool:
    with _lock(folder):
        withdrawn = (folder / _MANIFEST).rename(folder / f"{_MANIFEST}.withdrawn")
        for mark in folder.parent.glob(f"{folder.name}.user-*"):
            if psutil.pid_exists(int(mark.name.split("-")[-2])):
                withdrawn.rename(folder / _MANIFEST)
                return False
            mark.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
    return True


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


@functools.cache
def _given(cli: str, path: Path) -> Build:
    with tempfile.TemporaryDirectory() as home:
        try:
            said = subprocess.run(
                [path, "--version"],
                cwd=home,
                env=base_environment(Path(home)),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                timeout=30,
            ).stdout
        except (OSError, subprocess.TimeoutExpired) as error:
            raise ClivetError(f"{path} does not run: {error}") from error
    version = re.search(r"\d+\.\d+\.\d+(-[a-z]+\.\d+)?", said)
    if version is None:
        raise ClivetError(f"`{path} --version` names no version: {said[-300:]!r}")
    return Build(cli, version[0], path, hashes.of_file(path, hash_memory()))
