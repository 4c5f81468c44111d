"""Keeps git from running the programs that a repository's settings name, whoever starts it.

Git cannot be told to skip a repository's settings, but those in its environment outrank them.
So each one that names a program is found, in submodules too, and given a harmless value.
"""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from clivet_runtime.clis.transport import AgentError
from clivet_runtime.system.paths import find_program

_PATIENCE_SECS = 20
# Git drops these as it enters a submodule.
_THIS_REPOSITORY = ("GIT_COMMON_DIR", "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")
_GITLINK = re.compile(rb"(?:^|\0)160000 [^\t]*\t([^\0]*)")
# An empty value would make `git diff` fail. Git passes the path, then each side's file and more.
_PLAIN_DIFF = (
    'plain() { printf "diff --git a/%s b/%s\\n" "$1" "${8:-$1}"; '
    'diff -u -L "a/$1" -L "b/${8:-$1}" -- "$2" "$5"; true; }; plain'
)
# What git runs in passing, as it shows a status, a diff or a log.
_IN_PASSING = {
    r"core\.fsmonitor": "false",
    r"filter\..*\.(clean|smudge|process)": "",
    r"diff\.external|diff\..*\.command": _PLAIN_DIFF,
    r"diff\..*\.textconv": "cat",
    r"core\.pager|pager\..*": "cat",
    r"log\.diffmerges": "separate",  # Or it could merge again, with a driver.
}
_SIGNATURES = {
    r"gpg\.(openpgp\.)?program": "gpg",
    r"gpg\.x509\.program": "gpgsm",
    r"gpg\.ssh\.program": "ssh-keygen",
}
# What git runs only for a command or an option that calls for it.
_ON_REQUEST = {
    r"hook\..*\.enabled|core\.alternaterefscommand|merge\..*\.driver|core\.editor": "false",
    r"(diff|merge)tool\..*\.(cmd|path)|(browser|man)\..*\.(cmd|path)|tar\..*\.command": "false",
    r"interactive\.difffilter|sequence\.editor|trailer\..*\.(cmd|command)": "false",
    r"hook\..*\.command": "true",
}
_FILTER = re.compile(r"(?s)(filter\..*)\.(clean|smudge|process)")
_TRANSPORT = re.compile(
    r"(?s)core\.(sshcommand|gitproxy|askpass)|credential\..*|protocol\..*"
    r"|remote\..*\.(uploadpack|receivepack|vcs)"
)
_PARTIAL = re.compile(r"(?s)extensions\.partialclone|remote\..*\.(promisor|partialclonefilter)")
_ALWAYS_IN_READ = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "diff.autoRefreshIndex": "false",  # `git diff` would rewrite the index.
}


class Guard(NamedTuple):
    variables: Mapping[str, str] = {}
    """To add to the environment."""
    disarmed: tuple[str, ...] = ()
    """The repository's own settings that no longer apply."""
    folders: tuple[Path, ...] = ()
    """The repository's top and where its history is kept."""


class _Setting(NamedTuple):
    key: str
    value: str
    local: bool


def for_reading(cwd: Path, env: Mapping[str, str]) -> Guard:
    found = _Survey(cwd, env)
    values = _harmless(found.settings, _IN_PASSING | _SIGNATURES | _ON_REQUEST)
    values |= {s.key: "" for s in found.own if s.key.startswith("alias.") and s.value[:1] == "!"}
    # The user's own filters write too, as Git LFS does, and read the repository's settings.
    for match in filter(None, (_FILTER.fullmatch(each.key) for each in found.settings)):
        values |= {match[0]: "", f"{match[1]}.required": "false"}
    variables = _variables(_ALWAYS_IN_READ | values, env) | {"GIT_OPTIONAL_LOCKS": "0"}
    if found.has(_TRANSPORT) or found.has(_PARTIAL):  # A partial clone fetches as it is read.
        variables["GIT_ALLOW_PROTOCOL"] = ""
    return Guard(variables, tuple(values), found.folders)


def for_untrusted(cwd: Path, env: Mapping[str, str]) -> Guard:
    """A commit or a fetch is the model's own request, which the tier reviews, so it is left whole.

    A required filter stays required: git then fails, and never stores what it should have changed.
    """
    found = _Survey(cwd, env)
    values = _harmless(found.settings, _IN_PASSING)
    if any(each.key == "log.showsignature" or "%G" in each.value for each in found.settings):
        values |= _harmless(found.settings, _SIGNATURES)
    for each in found.own:
        if each.key.startswith("hook.") and each.value == "post-index-change":
            values[f"{each.key.removesuffix('.event')}.command"] = "true"
    if found.has_index_hook:
        values["core.hooksPath"] = os.devnull
    variables = _variables(values, env) if values else {}
    if found.has(_TRANSPORT) and found.has(_PARTIAL):
        return Guard(variables | {"GIT_ALLOW_PROTOCOL": ""}, (*values, "its remotes"))
    return Guard(variables, tuple(values))


def _harmless(settings: list[_Setting], table: Mapping[str, str]) -> dict[str, str]:
    return {
        each.key: value
        for pattern, value in table.items()
        for each in settings
        if each.local and each.value != value and re.fullmatch(pattern, each.key, re.DOTALL)
    }


def _variables(values: Mapping[str, str], env: Mapping[str, str]) -> dict[str, str]:
    """The caller's own come first, and are named again for a CLI that filters its environment."""
    given = env.get("GIT_CONFIG_COUNT", "")
    count = int(given) if given.isdecimal() else 0
    variables = {
        n: v for n, v in env.items() if n.startswith(("GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_"))
    }
    for number, (key, value) in enumerate(values.items(), count):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables | {"GIT_CONFIG_COUNT": str(count + len(values))}


class _Survey:
    """The settings of the repository around a directory, and of those that git enters from it."""

    def __init__(self, cwd: Path, env: Mapping[str, str]) -> None:
        self.settings: list[_Setting] = []
        self.folders: tuple[Path, ...] = ()
        self.has_index_hook = False
        self._program = find_program("git", env)
        # A CLI may itself waive the check of the owner. `GIT_CONFIG` would hide the settings.
        ours = _variables({"core.fsmonitor": "false", "safe.directory": "*"}, env)
        self._env = {name: value for name, value in env.items() if name != "GIT_CONFIG"} | ours
        self._env["GIT_ALLOW_PROTOCOL"] = ""
        pending, seen = [cwd], set()
        while self._program and pending:
            if (folder := pending.pop().resolve()) not in seen:
                seen.add(folder)
                pending += self._visit(folder)

    @property
    def own(self) -> list[_Setting]:
        return [each for each in self.settings if each.local]

    def has(self, pattern: re.Pattern[str]) -> bool:
        return any(pattern.fullmatch(each.key) for each in self.own)

    def _visit(self, folder: Path) -> Iterator[Path]:
        """Note a repository's settings, and give its submodules that are checked out."""
        hook = ("--git-path", "hooks/post-index-change")
        places = self._git(folder, "rev-parse", "--git-common-dir", *hook, "--show-cdup")
        if not places:
            return
        history, index_hook, *top = (folder / os.fsdecode(line) for line in places.splitlines())
        self.folders += (history, *top)
        self.has_index_hook |= os.path.exists(index_hook)
        words = os.fsdecode(self._git(folder, "config", "--list", "--show-scope", "-z")).split("\0")
        for scope, entry in zip(words[:-1:2], words[1::2], strict=True):
            key, _, value = entry.partition("\n")
            self.settings.append(_Setting(key, value, scope in ("local", "worktree")))
        index = self._git(top[0], "ls-files", "--stage", "-z") if top and top[0].is_dir() else b""
        for name in _THIS_REPOSITORY:
            self._env.pop(name, None)
        for path in _GITLINK.findall(index):
            if os.path.exists((inner := top[0] / os.fsdecode(path)) / ".git"):
                yield inner

    def _git(self, folder: Path, *arguments: str) -> bytes:
        """Nothing if git fails, as it then would for the CLI too."""
        try:
            done = subprocess.run(
                [str(self._program), *arguments],
                cwd=folder,
                env=self._env,
                input=b"",
                capture_output=True,
                timeout=_PATIENCE_SECS,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise AgentError(f"cannot read the git settings of {folder}: {error}") from None
        return b"" if done.returncode else done.stdout
