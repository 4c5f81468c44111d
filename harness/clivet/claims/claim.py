"""What a scenario and a probe declare alike: the claim, where it runs, controls and `known`."""

# pydantic copies a mutable default for each instance.
# ruff: noqa: RUF012

from typing import Annotated, Any, Literal, Self

from packaging.specifiers import SpecifierSet
from pydantic import AfterValidator, Field, model_validator

from clivet.claims.fields import Cli, Many, Name, Part, Seconds, Text, Word
from clivet.clis import names
from clivet_reports.record import Mode, Via

LEFTOVERS = "no-leftovers"
"""The id of the check that every scenario ends with."""

WORDING = ("id", "claim", "limits", "topic", "known")
"""The keys that change nothing in what is run, and so are left out of a digest."""

Platform = Word[Literal["linux", "macos", "windows"]]


def _specifier(text: str) -> str:
    first, dots, last = (word.strip() for word in text.partition(".."))
    if dots:
        written = ",".join(f"{sign}{end}" for sign, end in ((">=", first), ("<=", last)) if end)
    elif first in ("*", "all"):
        written = ""
    else:
        written = f"=={first}" if first[:1].isdigit() else first
    try:
        SpecifierSet(written)
    except ValueError:
        raise ValueError(
            f'"{text}" is not a range of versions; write 1.0.41, 0.160.0..0.170.0 or ">=2.1.302"'
        ) from None
    return written


class ForClis(Part):
    clis: Annotated[Many[Cli], Field(min_length=1)] = Field(default_factory=lambda: list(names()))


class Control(ForClis):
    """A small sabotage, and the check that must then fail."""

    without: Many[Name] = []
    set: dict[str, Any] = {}
    replace: dict[Name, Any] = {}
    breaks: Name

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not (self.without or self.set or self.replace):
            raise ValueError("a control needs one of without, set, replace")
        return self

    def __str__(self) -> str:
        changes = [f"without {step}" for step in self.without]
        changes += [f"set {name} to {value}" for name, value in self.set.items()]
        changes += [f"replace {step}" for step in self.replace]
        return ", ".join(changes)


class Known(Part):
    """Checks that are expected to fail on some versions, and why."""

    cli: Many[Cli]
    versions: Many[Annotated[Text, AfterValidator(_specifier)]] = [""]
    fails: Annotated[Many[Name], Field(min_length=1)]
    why: Text
    platform: Many[Platform] = []
    mode: Many[Word[Mode]] = []
    via: Many[Word[Via]] = []

    def covers(self, cli: str, version: str, platform: str, mode: str, via: str) -> bool:
        narrowed = ((self.cli, cli), (self.platform, platform), (self.mode, mode), (self.via, via))
        return all(not wanted or actual in wanted for wanted, actual in narrowed) and any(
            SpecifierSet(versions).contains(version, prereleases=True) for versions in self.versions
        )


class Claim(ForClis):
    id: Name
    claim: Text
    limits: str = ""
    topic: str = ""
    modes: Annotated[Many[Word[Mode]], Field(min_length=1)] = ["scripted"]
    via: Annotated[Many[Word[Via]], Field(min_length=1)] = ["dispatch"]
    needs: Many[Text] = []
    timeout: Seconds | None = None
    controls: Many[Control] = []
    known: Many[Known] = []
