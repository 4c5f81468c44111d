"""Reading a command's arguments with argparse, which also writes the help and the errors."""

import argparse
from types import ModuleType
from typing import Any, NoReturn

from clivet_runtime.errors import UsageError


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        # Asking for the terminal's width would import shutil on every call.
        super().__init__(prog, width=100)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"formatter_class": _Formatter, "allow_abbrev": False, **options})

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} --help`")


def parse(name: str, command: ModuleType, argv: list[str], footer: str) -> dict[str, Any]:
    parser = _Parser(prog=f"dispatch {name}", description=command.__doc__, epilog=footer)
    command.add_arguments(parser)
    args, extra = parser.parse_known_args(argv)
    # argparse closes a list of words at the first option, as in `wait one --timeout 5 two`.
    words = getattr(args, "words", None)
    end = extra.index("--") if "--" in extra else len(extra)
    for word in extra[:end]:
        if word.startswith("-") and word != "-":
            hint = "; if it is text, put `--` before the text" if "file" in args else ""
            parser.error(f"unknown option {word!r}{hint}")
        if words is None:
            parser.error(f"unexpected argument {word!r}")
    if words is None and extra[end + 1 :]:
        parser.error(f"unexpected argument {extra[end + 1]!r}")
    if words is not None:
        args.words = [*words, *extra[:end], *extra[end + 1 :]]
    return vars(args)
