"""The `dispatch` command.

Each command is a module of this package with `add_arguments(parser)` and `run(args) -> int`; its
docstring is its help. Only the one that is asked for is imported.
"""

import json
import os
import sys
from types import ModuleType, SimpleNamespace

from clivet_runtime import __version__
from clivet_runtime.commands import shortcut, words
from clivet_runtime.commands.declared import Declared
from clivet_runtime.errors import DispatchError, UsageError
from clivet_runtime.text import printable
lazy from clivet_runtime.commands import parser

# A command with no summary is left out of the help.
COMMANDS = {
    "run": "run a task and print its answer",
    "spawn": "start a task in the background",
    "send": "send a task a message, mid-turn or as a follow-up",
    "wait": "block until there is news",
    "inbox": "take results, questions and approval requests",
    "watch": "print a line for each piece of news",
    "status": "show the state and progress of tasks",
    "log": "list a task's events",
    "result": "print a turn's final text",
    "cancel": "stop a task and its descendants",
    "detach": "give a task's session to a person",
    "ask": "ask your parent a question (tasks only)",
    "answers": "list your questions and their answers (tasks only)",
    "tell": "pass a note to a sibling task (tasks only)",
    "reply": "answer a task's question",
    "approve": "allow what a task asked to do",
    "deny": "refuse what a task asked to do",
    "models": "list an agent's models and efforts",
    "top": "watch tasks live",
    "changes": "show what a sandboxed task changed",
    "land": "apply what a sandboxed task changed",
    "discard": "throw away what a sandboxed task changed",
    "sessions": "read the CLIs' own session logs",
    "guide": "print instructions for a model",
    "skill": "install the skill that points a CLI to the guide",
    "plugin": "clean up after the Codex plugin",
    "gc": "delete stopped tasks",
    "daemon": "show or stop the daemon",
    "completion": "print the script that makes a shell complete these commands",
    "complete": "",
    "mcp": "",
}
LISTED = [name for name, summary in COMMANDS.items() if summary]

_FOOTER = """\
options of every command:
  --json           print one JSON object per line
  --caller WHO     act as NAME:SESSION or task:ID, where the session variable is lost

exit codes: 0 done, 1 error, 2 bad usage, 3 nothing new but tasks run, 4 nothing new or running"""


def main(argv: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="replace")
    args = SimpleNamespace(json=False, caller=None)
    try:
        if sys.stdout is None:
            raise DispatchError("standard output is closed, so nothing could be shown")
        name, rest = _take_command(sys.argv[1:] if argv is None else argv, args)
        code = _run(name, rest, args)
        sys.stdout.flush()
    except BrokenPipeError:
        _drop_unwritten()
        return 1
    except (DispatchError, OSError) as error:
        _drop_unwritten()
        _report(error, args)
        return error.exit_code if isinstance(error, DispatchError) else 1
    except KeyboardInterrupt:
        return 130
    if argv is None and name in shortcut.COMMANDS:
        os._exit(code)  # Taking the interpreter apart would be a fifth of these calls.
    return code


def _take_command(argv: list[str], args: SimpleNamespace) -> tuple[str, list[str]]:
    name, *rest = _take_global_options(argv, args, leading=True) or [""]
    problem = None
    if name in words.COMMANDS:
        rest, problem = words.separate(Declared(load(name)), rest)
    rest = _take_global_options(rest, args)
    if problem:
        raise UsageError(problem)
    return name, rest


def _take_global_options(
    argv: list[str], args: SimpleNamespace, *, leading: bool = False
) -> list[str]:
    """They may stand anywhere, also after a command's own subcommand."""
    rest: list[str] = []
    given = iter(argv)
    for word in given:
        if word == "--" or (leading and rest):
            rest += [word, *given]
        elif word == "--json":
            args.json = True
        elif word == "--caller":
            args.caller = next(given, "")
        elif word.startswith("--caller="):
            args.caller = word.partition("=")[2]
        else:
            rest.append(word)
    return rest


def load(name: str) -> ModuleType:
    return __import__(f"{__name__}.{name}", fromlist=["run"])


def _run(name: str, rest: list[str], args: SimpleNamespace) -> int:
    if name == "help" and rest:
        name, rest = rest[0], ["--help"]
    if name == "--version":
        print(json.dumps({"version": __version__}) if args.json else f"dispatch {__version__}")
        return 0
    if name in ("", "-h", "--help", "help"):
        print(_overview())
        return 0 if name else UsageError.exit_code
    if name not in COMMANDS:
        raise UsageError(f"unknown command {name!r}; use one of {', '.join(LISTED)}")
    command = load(name)
    values = shortcut.parse(Declared(command), rest) if name in shortcut.COMMANDS else None
    if values is None:
        values = parser.parse(name, command, rest, _FOOTER)
    vars(args).update(values)
    code: int = command.run(args)
    return code


def _overview() -> str:
    rows = "\n".join(f"  {name:<10} {COMMANDS[name]}" for name in LISTED)
    return (
        "usage: dispatch COMMAND [ARGUMENT...]\n\n"
        "Runs agent CLIs as sub-agents. `run` a task, or `spawn` it, `wait` for news, take that\n"
        "with `inbox` and `send` a follow-up. `dispatch COMMAND --help` explains a command.\n\n"
        f"commands:\n{rows}\n\n{_FOOTER}"
    )


def _drop_unwritten() -> None:
    """If the reader has gone or the disk is full, Python would complain again at exit."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _report(error: Exception, args: SimpleNamespace) -> None:
    if args.json:
        print(json.dumps({"error": str(error)}), file=sys.stderr)
    else:
        print(f"dispatch: {printable(str(error))}", file=sys.stderr)
