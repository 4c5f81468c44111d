"""The `dispatch` command.

Each command is a module of this package with `add_arguments(parser)` and `run(args) -> int`; its
docstring is its help. Only the one that is asked for is imported.
"""

from __future__ import annotations

import argparse
import os
import sys
from gc import freeze  # The name `gc` goes to the command's module once that is imported.

from clivet_runtime import __version__
from clivet_runtime.errors import DispatchError, UsageError
from clivet_runtime.text import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

# A command with no summary is left out of the help.
COMMANDS = {
    "spawn": "start a task on claude, codex or grok",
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
    "sessions": "read the CLIs' own session logs",
    "guide": "print instructions for a model",
    "skill": "install the skill that points a CLI to the guide",
    "plugin": "clean up after the Codex plugin",
    "gc": "delete stopped tasks",
    "daemon": "show or stop the daemon",
    "mcp": "",
}

_FOOTER = """\
options of every command:
  --json           print one JSON object per line
  --caller WHO     act as NAME:SESSION or task:ID, where the session variable is lost

exit codes: 0 done, 1 error, 2 bad usage, 3 nothing new but tasks run, 4 nothing new or running"""


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        # Asking for the terminal's width would import shutil on every call.
        super().__init__(prog, width=100)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"formatter_class": _Formatter, "allow_abbrev": False, **options})

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} --help`")


def main(argv: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="replace")
    args = argparse.Namespace(json=False, caller=None)
    try:
        code = _run(_take_global_options(sys.argv[1:] if argv is None else argv, args), args)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has gone, and Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (DispatchError, OSError) as error:
        _report(error, args)
        return error.exit_code if isinstance(error, DispatchError) else 1
    except KeyboardInterrupt:
        return 130
    if argv is None:
        freeze()  # Collecting everything on the way out would take a tenth of the call.
    return code


def _take_global_options(argv: list[str], args: argparse.Namespace) -> list[str]:
    """They may stand anywhere, also after a command's own subcommand."""
    rest: list[str] = []
    words = iter(argv)
    for word in words:
        if word == "--":
            rest += [word, *words]
        elif word == "--json":
            args.json = True
        elif word == "--caller":
            args.caller = next(words, "")
        elif word.startswith("--caller="):
            args.caller = word.partition("=")[2]
        else:
            rest.append(word)
    return rest


def _run(argv: list[str], args: argparse.Namespace) -> int:
    name = argv[0] if argv else ""
    if name == "--version":
        print(f"dispatch {__version__}")
        return 0
    if name in ("", "-h", "--help", "help"):
        print(_overview())
        return 0 if name else UsageError.exit_code
    if name not in COMMANDS:
        raise UsageError(f"unknown command {name!r}; `dispatch --help` lists them")
    command = __import__(f"{__name__}.{name}", fromlist=["run"])
    parser = _Parser(prog=f"dispatch {name}", description=command.__doc__, epilog=_FOOTER)
    command.add_arguments(parser)
    _parse(parser, argv[1:], args)
    code: int = command.run(args)
    return code


def _parse(parser: argparse.ArgumentParser, argv: list[str], args: argparse.Namespace) -> None:
    _, extra = parser.parse_known_args(argv, args)
    # argparse closes a list of words at the first option, as in `spawn codex --tier read TEXT`.
    words = getattr(args, "words", None)
    end = extra.index("--") if "--" in extra else len(extra)
    for word in extra[:end]:
        if words is None or (word.startswith("-") and word != "-" and " " not in word):
            parser.error(f"unexpected argument {word!r}")
    if words is not None:
        args.words = [*words, *extra[:end], *extra[end + 1 :]]


def _overview() -> str:
    rows = "\n".join(f"  {name:<9} {summary}" for name, summary in COMMANDS.items() if summary)
    return (
        "usage: dispatch COMMAND [ARGUMENT...]\n\n"
        "Runs Claude Code, Codex and Grok as sub-agents: `spawn` a task, `wait` for news, take it\n"
        "with `inbox`, and `send` a follow-up. `dispatch COMMAND --help` explains a command.\n\n"
        f"commands:\n{rows}\n\n{_FOOTER}"
    )


def _report(error: Exception, args: argparse.Namespace) -> None:
    if args.json:
        import json

        print(json.dumps({"error": str(error)}), file=sys.stderr)
    else:
        print(f"dispatch: {printable(str(error))}", file=sys.stderr)
