"""What a task has to land."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from clivet_runtime.sandbox.history import Tip

LARGEST_DIFF = 256 << 10

type Action = Literal["added", "edited", "merged", "replaced", "mode", "deleted"]


@dataclass(frozen=True)
class Choices:
    """What the user has asked for beyond the defaults."""

    ignored: bool = False
    """Take what git ignores too."""
    markers: bool = False
    """Where lines clash, write both versions between conflict markers."""
    keep: Collection[str] = ()
    """The paths at and below which the project's own version stands."""


DEFAULTS = Choices()


@dataclass(frozen=True)
class Change:
    path: str
    """Relative to the project."""
    action: Action
    kind: str
    """`file`, `folder` or `link`: what the path becomes, or what it was if it is deleted."""
    mode: int
    conflict: bool
    """The path has also changed outside the sandbox, and the two changes cannot be merged."""
    target: str | None = None
    """Where a link leads."""
    markers: bool = False
    """Lines clash, so the merged file has conflict markers."""
    aside: str | None = None
    """Where the folder that it replaces goes, since that holds files which are not to be landed."""


@dataclass
class Changes:
    project: str
    layer: str
    """The folder that holds the task's version of each path."""
    changes: list[Change] = field(default_factory=list)
    """In the order in which they can be applied."""
    spared: list[str] = field(default_factory=list)
    """What the task wrote that is never landed."""
    ignored: list[str] = field(default_factory=list)
    """What the task wrote or deleted that git ignores."""
    commits: list[Tip] = field(default_factory=list)
    elsewhere: list[str] = field(default_factory=list)
    """What it changed in the repository but outside the project. Only a branch takes that."""
    held: dict[str, str] = field(default_factory=dict)
    """Work that no landing takes, and where the task's copy is."""
    merged: dict[str, bytes] = field(default_factory=dict)
    """The content of the merged files that are small enough to show."""

    @property
    def conflicts(self) -> list[str]:
        return [change.path for change in self.changes if change.conflict]

    @property
    def has_work(self) -> bool:
        """Whether deleting the task would lose something."""
        return bool(self.changes or self.commits or self.elsewhere or self.held)
