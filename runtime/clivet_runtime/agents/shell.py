"""Which shell commands the read tier lets through.

A command passes only if every word of it is literal and every program is known to change nothing.
What this grammar does not cover is refused, so there is no list of dangers to keep complete.
"""

import re
import shlex
from collections.abc import Callable, Sequence

# PowerShell closes a quotation on the typographic marks too.
_WORD = r"""(?:[\w@%+=:,./~*?^-]|'[^'\u2018-\u201b]*'|"[^"$`\\\u201c-\u201e]*")++"""
_DISCARD = r"(?: +2>(?:&1|/dev/null))?"
_COMMAND = re.compile(rf" *({_WORD}(?: +(?!2>){_WORD})*+){_DISCARD} *(\|\||&&|[|;]|\Z)")
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")

_DISPATCH = re.compile(
    r"dispatch( --json| --caller[ =]\S+)* (answers|ask|cancel|changes|guide|inbox|log|models|reply"
    r"|result|send|sessions (goals|list|read)|spawn|status|tell|wait|watch|help|--help|-h)( |\Z)"
)
_NO_OPTION_WRITES = re.compile(
    r"basename|cat|cmp|comm|cut|df|diff|dirname|du|echo|head|ls|nl|pwd|readlink|realpath|sleep"
    r"|stat|tail|tr|true|uname|wc|which|whoami"
)
_GIT_READS = frozenset({"blame", "diff", "log", "ls-files", "rev-parse", "show", "status"})
# Claude Code runs its own `find` and `grep`, which have more ways to write than the usual ones.
_SEARCH = (
    r"-[0-9ABCEFGHILPRSUabcefghilmnoqrstuvwx]+|--(color|context|count|exclude|exclude-dir|files"
    r"|files-with-matches|fixed-strings|glob|hidden|ignore-case|include|line-number|max-count"
    r"|no-heading|recursive|type)"
)
_SAFE_OPTIONS = {
    "find": r"-([ao]|and|or|not|empty|i?(name|path|regex)|m(ax|in)depth|m(min|time)|newer|print0?"
    r"|prune|size|type|\d+\w?)",
    "git": r"-[0-9GLSUbnpsuw].*|--(abbrev-ref|all|author|cached|date|decorate|format|graph|grep"
    r"|name-only|name-status|no-color|numstat|oneline|porcelain|pretty|reverse|short|show-toplevel"
    r"|since|staged|stat|until)",
    "grep": _SEARCH,
    "rg": _SEARCH,
    "sort": r"-[0-9Vfhknru,.]+",
}
_COULD_BE_AN_OPTION = re.compile(r"(-[^=]*)?[*?^]")


def only_dispatches(line: str) -> bool:
    """Whether the line is nothing but `dispatch` commands that leave files alone."""
    return _every_command(line, lambda words, _globs: _is_dispatch(words))


def only_reads(line: str) -> bool:
    """Whether the line is nothing but such `dispatch` commands and programs that only read."""
    return _every_command(line, _reads)


def _every_command(line: str, passes: Callable[[Sequence[str], bool], bool]) -> bool:
    line = line.strip(" \n")
    position = 0
    while found := _COMMAND.match(line, position):
        globs = not set("*?^").isdisjoint(_QUOTED.sub("", found[1]))
        if not passes(shlex.split(found[1]), globs):
            return False
        if not found[2]:
            return True
        position = found.end()
    return False


def _is_dispatch(words: Sequence[str]) -> bool:
    # A word with a space in it must not pass for two.
    return bool(_DISPATCH.match(" ".join(word.replace(" ", "_") for word in words)))


def _reads(words: Sequence[str], globs: bool) -> bool:
    program, *arguments = words
    if _NO_OPTION_WRITES.fullmatch(program) or _is_dispatch(words):
        return True
    if program not in _SAFE_OPTIONS or (program == "git" and _GIT_READS.isdisjoint(arguments[:1])):
        return False
    # A glob could expand to a file that is named like an option.
    if globs and any(map(_COULD_BE_AN_OPTION.match, arguments)):
        return False
    options = (word.partition("=")[0] for word in arguments if word.startswith("-"))
    return all(re.fullmatch(f"--?|{_SAFE_OPTIONS[program]}", option) for option in options)
