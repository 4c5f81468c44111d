"""Keeps this machine's paths and its user's name out of the evidence."""

import getpass
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from clivet.builds import cache_directory

# These name nobody, and are ordinary words in a log.
_ROLES = frozenset(
    {"admin", "agent", "app", "dev", "lab", "node", "root", "runner", "test", "user"}
)


def impersonal(text: str) -> str:
    for pattern, name in _personal():
        text = pattern.sub(name, text)
    return text


@cache
def _personal() -> list[tuple[re.Pattern[str], str]]:
    folders = {
        Path.cwd(): "[project]",
        Path.home(): "[home]",
        Path(sys.base_prefix): "[python]",
        Path(sys.prefix): "[python]",
        Path(__file__).parent: "[clivet]",
        cache_directory(): "[cache]",
    }
    names = {
        spelling: name
        for folder, name in folders.items()
        for path in (folder, folder.resolve())
        if len(path.parts) > (1 if name == "[home]" else 2)  # Python may live in /usr.
        for spelling in (str(path), path.as_posix(), str(path).replace("\\", "\\\\"))
    }
    patterns = {re.escape(path): names[path] for path in sorted(names, key=len, reverse=True)}
    with suppress(OSError, KeyError):  # A container's user may have no name.
        if len(user := getpass.getuser()) > 2 and user.lower() not in _ROLES:
            patterns[rf"(?<![^\W_]){re.escape(user)}"] = "[user]"
    return [(re.compile(rf"{pattern}(?![^\W_])"), name) for pattern, name in patterns.items()]
