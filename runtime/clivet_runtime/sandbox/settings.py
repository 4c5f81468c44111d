"""The settings and the sign-in that a sandboxed CLI gets at each start. Does no I/O."""

import json
import tomllib
from collections.abc import Mapping
from typing import Any

lazy import tomlkit

Table = Mapping[str, Any]


def parse(name: str, content: bytes | None) -> dict[str, Any]:
    """Read a JSON or TOML file, by its name. Raises ValueError if it holds no table."""
    text = (content or b"").decode("utf-8-sig")
    if not text.strip():
        return {}
    table = tomllib.loads(text) if name.endswith(".toml") else json.loads(text)
    if not isinstance(table, dict):
        raise ValueError("it does not hold an object")
    return table


def render(name: str, table: Table) -> bytes:
    if name.endswith(".toml"):
        return tomlkit.dumps(table).encode()
    return json.dumps(table, indent=2).encode()


def refreshed(local: Table, before: Table, shared: Table) -> dict[str, Any]:
    """The task's next settings: `shared` wins, and what it has lost since `before` goes."""
    merged: dict[str, Any] = {}
    for key in {**local, **shared}:
        mine, old, new = local.get(key), before.get(key, {}), shared.get(key, {})
        if isinstance(mine, dict) and isinstance(old, dict) and isinstance(new, dict):
            rest = refreshed(mine, old, new)
            if rest or key in shared or key not in before:
                merged[key] = rest
        elif key in shared:
            merged[key] = new
        elif key not in before:
            merged[key] = mine
    return merged


def blanked(value: Any, key: str | tuple[str, ...]) -> Any:
    """`value` with an empty string for each such key, wherever that occurs."""
    if isinstance(value, dict):
        keys = (key,) if isinstance(key, str) else key
        return {name: "" if name in keys else blanked(item, key) for name, item in value.items()}
    return [blanked(item, key) for item in value] if isinstance(value, list) else value
