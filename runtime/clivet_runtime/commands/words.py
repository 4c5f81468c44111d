"""Telling a command's options from its TEXT, so that no word of a prompt becomes an option.

Options come before the text, or after a text that is one argument. Anything else is refused.
"""

lazy from clivet_runtime.commands.declared import Declared

COMMANDS = ("run", "spawn", "send", "ask", "tell", "reply")
_TAKE_OPTIONS = ("--flags",)


def separate(declared: Declared, argv: list[str]) -> tuple[list[str], str | None]:
    """The options, each joined to its value, then `--` and the rest. Also any cause to refuse."""
    before = len(declared.positionals) - 1
    options: list[str] = []
    plain: list[str] = []
    inside, rest = None, argv[::-1]
    while rest:
        if not _is_option(declared, word := rest.pop()):
            plain.append(word)
            continue
        if len(plain) > before:
            inside = inside or word
        if word == "--":
            plain += reversed(rest)
            break
        valued = rest and declared.takes_value(word)
        if valued and (word in _TAKE_OPTIONS or not _is_option(declared, rest[-1])):
            word = f"{word}={rest.pop()}"
        options.append(word)
    text, problem = plain[before:], None
    if inside and len(text) > 1 and text[1:] != ["-"]:
        problem = (
            f"{inside[:40]!r} could be an option or a word of the text; put the text in quotes, "
            "or the options and `--` before it"
        )
    return [*options, "--", *plain], problem


def _is_option(declared: Declared, word: str) -> bool:
    if not word.startswith("-") or word == "-" or word[1].isdigit():
        return False
    name, equals, _ = word.partition("=")
    return word.split() == [word] or bool(equals and declared.takes_value(name))
