"""Merges JSON and TOML settings, so that a scenario's own keep the lab's in force."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

lazy import tomlkit

from clivet.errors import UsageError


def parse(path: Path, data: bytes) -> dict[str, Any]:
    try:
        text = data.decode("utf-8-sig")
        document = tomllib.loads(text) if path.suffix == ".toml" else json.loads(text or "{}")
    except ValueError as error:
        raise UsageError(f"{path.name} cannot be merged with the lab's settings: {error}") from None
    if not isinstance(document, dict):
        raise UsageError(f"{path.name} must hold an object to be merged with the lab's settings")
    return document


def merge_into(path: Path, settings: Mapping[str, Any]) -> None:
    """Tables merge, lists are joined, and any other value replaces the one in the file."""
    document = merged(parse(path, path.read_bytes()), settings) if path.exists() else settings
    _write(path, document)


def remove_from(path: Path, settings: Mapping[str, Any]) -> None:
    """Take away each value that `settings` names, and leave the tables."""
    _write(path, _without(parse(path, path.read_bytes()), settings))


def holds(path: Path, settings: Mapping[str, Any]) -> bool:
    """Whether the file has these values."""
    try:
        document = parse(path, path.read_bytes())
    except OSError, UsageError:
        return False
    return bool(merged(document, settings) == document)


def _without(old: Mapping[str, Any], gone: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: _without(value, gone[key]) if key in gone else value
        for key, value in old.items()
        if key not in gone or (isinstance(value, Mapping) and isinstance(gone[key], Mapping))
    }


def _write(path: Path, document: Mapping[str, Any]) -> None:
    if path.suffix == ".toml":
        try:
            text = tomlkit.dumps(document)
        except tomlkit.exceptions.ConvertError:
            raise UsageError(
                f"{path.name} has a key with no value, which TOML cannot hold"
            ) from None
    else:
        text = json.dumps(document, indent=2)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def merged(old: Any, new: Any) -> Any:
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        return {**old, **{key: merged(old.get(key), value) for key, value in new.items()}}
    if isinstance(old, list) and isinstance(new, list):
        return old + new
    return new
