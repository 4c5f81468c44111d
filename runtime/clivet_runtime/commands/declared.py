"""A command's arguments as data, for what reads them without argparse."""

lazy from types import ModuleType
lazy from typing import Any


class Declared:
    """Takes a parser's place while a command adds its arguments."""

    def __init__(self, command: ModuleType | None = None) -> None:
        self.positionals: list[dict[str, Any]] = []
        self.options: dict[str, dict[str, Any]] = {}
        self.subcommands: dict[str, Declared] = {}
        if command:
            command.add_arguments(self)

    def add_argument(self, *names: str, **spec: Any) -> None:
        spec.setdefault("dest", names[-1].lstrip("-").replace("-", "_"))
        if names[0].startswith("-"):
            self.options |= dict.fromkeys(names, spec)
        else:
            self.positionals.append(spec)

    def add_mutually_exclusive_group(self, **_: object) -> Declared:
        return self

    def add_subparsers(self, **_: object) -> Declared:
        return self

    def add_parser(self, name: str, **spec: object) -> Declared:
        subcommand = Declared()
        if "help" in spec:
            self.subcommands[name] = subcommand
        return subcommand

    def set_defaults(self, **_: object) -> None:
        pass

    def takes_value(self, option: str) -> bool:
        if (spec := self.options.get(option)) is None:
            return option == "--caller"
        return spec.get("action") in (None, "append", "extend")
