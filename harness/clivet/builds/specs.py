"""What `claude`, `codex@0.162.1`, `grok@latest`, `codex@A..B` and `claude=/path` mean."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from clivet import clis
from clivet.builds import npm
from clivet.errors import UsageError

_RELEASE = re.compile(r"\d+\.\d+\.\d+")
_VERSION = re.compile(r"\d+\.\d+\.\d+(-[a-z]+\.\d+)?")
_SPEC = re.compile(r"([^@=]*)([@=]?)(.*)", re.DOTALL)


@dataclass(frozen=True)
class Spec:
    """One build: a published version, or a binary that the user names."""

    cli: str
    version: str | None = None
    path: Path | None = None

    def __str__(self) -> str:
        return f"{self.cli}={self.path}" if self.path else f"{self.cli}@{self.version}"


def resolve(text: str) -> list[Spec]:
    """The builds that a spec names, oldest first. Only `latest` and ranges need the network."""
    match = _SPEC.fullmatch(text.strip())
    assert match
    cli, sign, rest = match[1].lower(), match[2], match[3]
    package = clis.package(cli)
    if not sign:
        return [Spec(cli, package.pin)]
    if sign == "=":
        path = Path(rest).expanduser().absolute()
        if not path.is_file():
            raise UsageError(f"{text}: there is no file at {path}")
        return [Spec(cli, path=path)]
    if ".." not in rest:
        return [Spec(cli, _version(cli, rest))]
    first, last = (Version(_version(cli, end)) for end in rest.split("..", 1))
    versions = [version for version in published(cli) if first <= Version(version) <= last]
    if not versions:
        hint = "put the older version first" if first > last else "widen the range"
        raise UsageError(f"{text}: no version is published in this range; {hint}")
    return [Spec(cli, version) for version in versions]


def parse(text: str) -> Spec:
    """The one build that a spec names."""
    spec, *others = resolve(text)
    if others:
        raise UsageError(f"{text} names {len(others) + 1} versions, and one is needed here")
    return spec


@functools.cache
def published(cli: str) -> tuple[str, ...]:
    """Every release of a CLI, oldest first."""
    versions = npm.view(clis.package(cli).name, "versions")
    return tuple(sorted(filter(_RELEASE.fullmatch, versions), key=Version))


def _version(cli: str, text: str) -> str:
    package = clis.package(cli)
    text = text.lower().removeprefix("v")
    if text == "latest":
        text = npm.view(package.name, "dist-tags.latest")[0]
    if not _VERSION.fullmatch(text):
        raise UsageError(f"{text!r} is not a version of {cli}; write it like {cli}@{package.pin}")
    return text
