"""The bundled Codex plugin, and what Codex leaves of it: see the claim plugin-leftovers."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any
lazy import hashlib
lazy import shutil
lazy import tomllib

lazy import tomlkit
lazy from tomlkit.items import Table

from clivet_clis.codex.host_hook import Hook
from clivet_runtime.errors import DispatchError
from clivet_runtime.hosts.mcp import Tool
lazy from clivet_runtime import sessions

MARKETPLACE = Path(__file__).with_name("marketplace")
NAME = "dispatch@clivet"
_BOM = "\ufeff"


def cleanup(env: Mapping[str, str]) -> list[str] | None:
    """Remove the leftovers and name them. None, with nothing done, if the plugin is installed."""
    home = sessions.home("codex", env).path
    config = home / "config.toml"
    try:
        text = config.read_bytes().decode("utf-8") if config.exists() else ""
        settings = tomllib.loads(text.removeprefix(_BOM))
    except ValueError as error:
        raise DispatchError(f"{config} is not valid TOML ({error}); nothing was changed") from None
    if NAME in _table(settings, "plugins"):
        return None

    removed = []
    if keys := [key for key in _table(settings, "hooks", "state") if key.startswith(f"{NAME}:")]:
        _rewrite(config, without_trust(text, keys))
        removed += [f"the trust record {key} from {config}" for key in keys]
    # Codex resolves links in CODEX_HOME, but not in the default home.
    for baseline in {_baseline(home), _baseline(home.resolve())}:
        if baseline.is_file():
            baseline.unlink()
            removed += [str(baseline), *_remove_if_empty(baseline.parent)]
    return removed + _remove_if_empty(home / "plugins" / "cache" / NAME.partition("@")[2])


def without_trust(text: str, keys: list[str]) -> str:
    """A config.toml less these entries of `hooks.state`. Every comment between them is kept."""
    document: Any = tomlkit.parse(text.removeprefix(_BOM))
    for key in keys:
        record = document["hooks"]["state"][key]
        if isinstance(record, Table):
            # Deleting the table would take along the comment that introduces the next one.
            record.clear()
        else:
            del document["hooks"]["state"][key]
    headers: list[Any] = [{"hooks": {"state": {key: {}}}} for key in keys]
    if not any(document["hooks"]["state"].unwrap().values()):
        headers.append({"hooks": {"state": {}}})

    lines: list[str] = []
    for line in document.as_string().splitlines(keepends=True):
        if _header(line) not in headers:
            lines.append(line)
        elif lines and not lines[-1].strip():
            lines.pop()
    return _BOM * text.startswith(_BOM) + "".join(lines)


def _header(line: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(line) if line.lstrip().startswith("[") else None
    except ValueError:
        return None


def _table(settings: Any, *path: str) -> Mapping[str, Any]:
    for name in path:
        settings = settings.get(name)
        if not isinstance(settings, dict):
            return {}
    found: Mapping[str, Any] = settings
    return found


def _rewrite(config: Path, text: str) -> None:
    """Replace the file in one step. A link to it, as from a dotfiles folder, stays a link."""
    target = config.resolve()
    draft = target.with_name(f"{target.name}.{os.getpid()}.tmp")
    try:
        draft.touch(0o600)
        draft.write_bytes(text.encode("utf-8"))
        shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _baseline(home: Path) -> Path:
    """Where Codex notes the plugin's content when its hooks are first trusted."""
    parts = os.fsencode(home / "config.toml"), NAME.encode("ascii")
    framed = b"".join(len(part).to_bytes(8, "little") + part for part in parts)
    return home / ".hook-trust" / hashlib.sha256(framed).hexdigest()


def _remove_if_empty(folder: Path) -> list[str]:
    if folder.is_symlink() or not folder.is_dir() or any(folder.iterdir()):
        return []
    folder.rmdir()
    return [str(folder)]


def hook_tool(env: Mapping[str, str]) -> Tool:
    return Hook(env).tool
