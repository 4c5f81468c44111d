"""Telling a command's options from its TEXT, so that no word of a prompt becomes an option.

Options come before the text, or after a text that is one argument. Between the words of an
unquoted text they are words. What could be either is refused.
"""

lazy from clivet_runtime.commands.declared import Declared

COMMANDS = ("run", "spawn", "send", "ask", "tell", "reply")
_TAKE_OPTIONS = ("--flags",)
_GLOBAL = ("--", "--json", "--caller", "-h", "--help")
_CONFINING = ("--tier=read", "--sandbox")


def separate(declared: Declared, argv: list[str]) -> tuple[list[str], str | None]:
    """The options, each joined to its value, then `--` and the rest. Also any cause to refuse."""
    before = len(declared.positionals) - 1
    early: list[str] = []
    late: list[str] = []
    plain: list[int] = []  # Places in argv.
    places = iter(range(len(argv)))
    for place in places:
        if not _is_option(declared, word := argv[place]):
            plain.append(place)
            continue
        valued = declared.takes_value(word) and place + 1 < len(argv)
        if valued and (word in _TAKE_OPTIONS or not _is_option(declared, argv[place + 1])):
            word = f"{word}={argv[next(places)]}"
        (late if len(plain) > before else early).append(word)
        if word == "--":
            plain += places
    named, text = ([argv[place] for place in part] for part in (plain[:before], plain[before:]))
    problem = None
    if late and len(text) > 1 and text[1:] != ["-"]:
        typed = argv[plain[before] :]
        unquoted = all(word.split() == [word] for word in typed)
        if unquoted and plain[-1] == len(argv) - 1 and all(_is_word(declared, it) for it in late):
            text, late = typed, []
        else:
            problem = (
                f"{late[0].partition('=')[0][:40]!r} could be an option or a word of the text; "
                "put the text in quotes, or the options and `--` before it"
            )
    return [*(word for word in early + late if word != "--"), "--", *named, *text], problem


def _is_word(declared: Declared, option: str) -> bool:
    """Not if that could give the task more freedom than was meant, as with a misspelt option."""
    name = option.partition("=")[0]
    return (name in declared.options or name in _GLOBAL) and option.lower() not in _CONFINING


def _is_option(declared: Declared, word: str) -> bool:
    if not word.startswith("-") or word == "-" or word[1].isdigit():
        return False
    name, equals, _ = word.partition("=")
    return word.split() == [word] or bool(equals and declared.takes_value(name))
