"""Installs the bundled skill, which points a model to the guide."""

from collections.abc import Mapping
from pathlib import Path

from clivet_runtime import clis
from clivet_runtime.errors import DispatchError
from clivet_runtime.paths import user_home

BUNDLED = Path(__file__).with_name("SKILL.md")


def install(agent: str, env: Mapping[str, str], *, force: bool) -> tuple[Path, bool]:
    """Put the skill where `agent` finds it. Returns its path, and whether it had to be written."""
    if not (host := clis.get(agent).host):
        raise DispatchError(f"{agent} has no folder for skills")
    path = host.skills(Path(user_home(env)), env) / "dispatch" / BUNDLED.name
    text = BUNDLED.read_text(encoding="utf-8")
    try:
        if path.exists():
            # Read as text, so that an editor's byte-order mark or CRLF is not a difference.
            if path.read_text(encoding="utf-8-sig", errors="replace") == text:
                return path, False
            if not force:
                raise DispatchError(f"{path} differs from the bundled skill; --force replaces it")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
    except OSError as error:
        raise DispatchError(f"cannot write {path}: {error.strerror}") from error
    return path, True
