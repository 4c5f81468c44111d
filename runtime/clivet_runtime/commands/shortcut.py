"""Reading the plain forms of the commonest commands without argparse.

Importing argparse doubles the time of a call, and every turn takes three calls. Whatever is not
plain, such as a mistake or `--help`, is left to `parser`.
"""

lazy from typing import Any

lazy from clivet_runtime.commands.declared import Declared

COMMANDS = ("run", "spawn", "send", "wait", "inbox", "status", "mcp")


def parse(declared: Declared, argv: list[str]) -> dict[str, Any] | None:
    """What `parser.parse` would return, or None."""
    try:
        return _read(declared, argv)
    except Exception:  # argparse meets the same fault, and explains it.
        return None


def _read(declared: Declared, argv: list[str]) -> dict[str, Any] | None:
    values: dict[str, Any] = {
        spec["dest"]: None if declared.takes_value(name) else False
        for name, spec in declared.options.items()
    }
    plain: list[str] = []
    words = iter(argv)
    for word in words:
        name, equals, value = word.partition("=")
        if word == "--":
            plain += words
        elif word == "-" or not word.startswith("-"):
            plain.append(word)
        elif not declared.takes_value(name):
            values[declared.options[word]["dest"]] = True
        elif "action" in (spec := declared.options[name]) or (
            not equals and (value := next(words)).startswith("-")
        ):
            return None
        else:
            values[spec["dest"]] = spec.get("type", str)(value)
    for spec in declared.positionals:
        if spec.get("nargs") == "*":
            values[spec["dest"]], plain = plain, []
        elif spec.get("nargs") == "?" and not plain:
            values[spec["dest"]] = None
        else:
            values[spec["dest"]] = spec.get("type", str)(plain.pop(0))
    return None if plain else values
