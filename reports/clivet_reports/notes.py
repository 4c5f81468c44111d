"""Notes: claims that rest on source, docs or a manual check, and not on a run."""

import datetime
from collections.abc import Hashable
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import yaml

from clivet_reports.errors import ReportError
from clivet_reports.record import Name
from clivet_reports.text import well_formed

_MAX_BYTES = 1 << 20
_KEYWORDS = ("cli", "outcome", "basis")


class Note(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: Name
    claim: Name
    cli: Annotated[str, msgspec.Meta(pattern=r"^[a-z0-9-]+$")]
    versions: str = ""
    outcome: Literal["holds", "fails", "unverified"]
    basis: Literal["source", "docs", "manual"]
    date: datetime.date
    reference: Name  # What was read or done, or what is to be done if it is unverified.
    topic: str = ""
    limits: str = ""
    platform: str = ""

    def __post_init__(self) -> None:
        if self.outcome != "unverified" and not self.versions:
            raise ValueError(f"a note that {self.outcome} needs `versions`")


class _Loader(yaml.BaseLoader):
    """Every value stays the text that was typed, so version 0.170 does not become 0.17."""

    def construct_scalar(self, node: yaml.ScalarNode) -> str:
        return well_formed(super().construct_scalar(node))

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(problem="a key is given twice", problem_mark=node.start_mark)
        words = (key for key in _KEYWORDS if isinstance(mapping.get(key), str))
        return mapping | {key: mapping[key].strip().lower() for key in words}


def load_notes(folder: Path) -> list[Note]:
    """The notes in the folder's YAML files, each of which holds one note or a list of them."""
    notes: list[Note] = []
    faults = []
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() in (".yaml", ".yml") and not path.name.startswith("."):
            try:
                notes += _read(path)
            except (OSError, ValueError, yaml.YAMLError, msgspec.ValidationError) as error:
                faults.append(f"{path}: {' '.join(str(error).split())}")
            except RecursionError:
                faults.append(f"{path}: it is nested too deeply")
    if faults:
        raise ReportError("\n".join(faults))
    return sorted(notes, key=lambda note: (note.id, note.cli, note.date))


def _read(path: Path) -> list[Note]:
    if path.stat().st_size > _MAX_BYTES:
        raise ValueError("it is over 1 MiB: split it")
    data = yaml.load(path.read_bytes(), _Loader) or []
    return msgspec.convert(data if isinstance(data, list) else [data], list[Note])
