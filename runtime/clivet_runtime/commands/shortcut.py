"""Reading the plain forms of the commonest commands without argparse.

Importing argparse doubles the time of a call, and every turn takes three calls. Whatever is not
plain, such as a mistake or `--help`, is left to `parser`.
"""

lazy from types import ModuleType
lazy from typing import Any

COMMANDS = ("spawn", "send", "wait", "inbox", "status", "mcp")


class _Declared:
    """Takes a parser's place while a command adds its arguments."""

    def __init__(self) -> None:
        self.positionals: list[dict[str, Any]] = []
        self.options: dict[str, dict[str, Any]] = {}

    def add_argument(self, *names: str, **spec: Any) -> None:
        assert spec.keys() <= {"action", "help", "metavar", "nargs", "type"}
        assert spec.get("action") in (None, "store_true")
        spec["dest"] = names[-1].lstrip("-").replace("-", "_")
        if names[0].startswith("-"):
            self.options |= dict.fromkeys(names, spec)
        else:
            self.positionals.append(spec)


def parse(command: ModuleType, argv: list[str]) -> dict[str, Any] | None:
    """What `parser.parse` would return, or None."""
    declared = _Declared()
    command.add_arguments(declared)
    try:
        return _read(declared, argv)
    except Exception:  # argparse meets the same fault, and explains it.
        return None


def _read(declared: _Declared, argv: list[str]) -> dict[str, Any] | None:
    values: dict[str, Any] = {
        spec["dest"]: False if "action" in spec else None for spec in declared.options.values()
    }
    plain, words = [], iter(argv)
    for word in words:
        if word == "-" or not word.startswith("-"):
            plain.append(word)
        elif "action" in (spec := declared.options[word]):
            values[spec["dest"]] = True
        elif (value := next(words)).startswith("-"):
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
