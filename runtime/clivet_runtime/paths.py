"""Where dispatch keeps its files."""

import os
lazy from collections.abc import Mapping

HOME_VARIABLE = "DISPATCH_HOME"


def user_home(env: Mapping[str, str]) -> str:
    # On Windows the CLIs use the profile, and Git Bash may point HOME somewhere else.
    profile = env.get("USERPROFILE") if os.name == "nt" else None
    return profile or env.get("HOME") or os.path.expanduser("~")


def expand(path: str, env: Mapping[str, str]) -> str:
    """A configured path, where `~` is the home of whoever has that environment."""
    return user_home(env) + path[1:] if path[:2] in ("~", "~/", "~\\") else path


def default_home(env: Mapping[str, str]) -> str:
    """The data directory that a caller with this environment means."""
    return os.path.abspath(expand(env.get(HOME_VARIABLE) or "~/.dispatch", env))
