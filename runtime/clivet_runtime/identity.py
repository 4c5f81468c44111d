"""Who is calling. Identity routes messages for one user; it is not a security boundary."""

import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from clivet_runtime import clis
from clivet_runtime.errors import DispatchError, UsageError
from clivet_runtime.system.ancestry import ancestors

TASK_VARIABLE = "DISPATCH_TASK_ID"
_OPTION = (
    r"(?:task:(?P<task>[\w-]{1,64})(?:/(?=.)|$))?"
    r"(?:(?!task:|user:)(?P<host>[a-z0-9-]{1,64}):(?P<session>\S{1,256}))?"
)


class Caller(NamedTuple):
    """A person, a main session, a task, or a CLI's own sub-agent inside a task."""

    task: str | None = None
    host: str | None = None
    session: str | None = None

    def __str__(self) -> str:
        task = self.task and f"task:{self.task}"
        session = self.host and f"{self.host}:{self.session}"
        return "/".join(filter(None, [task, session])) or "user"

    @property
    def is_person(self) -> bool:
        return self.task is None and self.host is None


def parse(option: str) -> Caller:
    """The caller that a `--caller` option names."""
    match = re.fullmatch(_OPTION, option) if option and option.isprintable() else None
    if match is None:
        raise UsageError(
            f"--caller cannot be {option[:80]!r}; use NAME:SESSION or task:ID[/NAME:SESSION], "
            "where NAME is lower-case letters, digits and hyphens, but not `user`"
        )
    return Caller(match["task"], match["host"], match["session"])


def identify(env: Mapping[str, str], option: str | None = None, pid: int | None = None) -> Caller:
    """The caller behind a process (by default this one), its environment and its `--caller`.

    A task's own session is named like a sub-agent here. Only the daemon can tell the two apart.
    """
    task = env.get(TASK_VARIABLE) or None
    if option is None:
        return Caller(task, *_host(env, pid or os.getpid()))
    named = parse(option)
    if task and named.task not in (None, task):
        raise DispatchError(f"inside task {task}, --caller cannot name another task")
    return named._replace(task=task or named.task)


def refuse_in_task(command: str, env: Mapping[str, str], caller: str | None) -> None:
    if identify(env, caller).task:
        raise DispatchError(f"a task may not run `{command}`; ask whoever gave you the task")


def without_identity(env: Mapping[str, str]) -> dict[str, str]:
    """The environment less all that ties it to one session, ready for a new agent."""
    identities = [cli.identity for cli in clis.every() if cli.identity]
    ties = {name for each in identities for name in (each.session_variable, *each.other_variables)}
    return {name: value for name, value in env.items() if name not in ties | {TASK_VARIABLE}}


def _host(env: Mapping[str, str], pid: int) -> tuple[str, str] | tuple[None, None]:
    sessions = {
        cli.name: session
        for cli in clis.every()
        if cli.identity and (session := env.get(cli.identity.session_variable, "").strip())
    }
    if len(sessions) > 1:
        # One CLI was started from another's shell, and passes on the outer one's variable.
        for ancestor in ancestors(pid):
            programs = [ancestor.name, *(os.path.basename(word) for word in ancestor.argv[:2])]
            for cli, session in sessions.items():
                if any(program.lower().startswith(cli) for program in programs):
                    return cli, session
    return next(iter(sessions.items()), (None, None))
