"""Which shell commands the read tier lets through.

A command passes only if every word of it is literal and every program is known to change nothing.
What this grammar does not cover is refused, so there is no list of dangers to keep complete.
"""

import re
import shlex
from collections.abc import Sequence

from clivet_runtime.agents.turns import READ_ONLY

NOT_A_READ = (
    f"{READ_ONLY} Its shell runs only plain commands such as ls, cat, grep, find, git log and "
    "dispatch: no variables, substitutions, redirections or cd."
)

# PowerShell closes a quotation on the typographic marks too.
_WORD = r"""(?:[\w@%+=:,./~*?^-]|'[^'\u2018-\u201b]*'|"[^"$`\\\u201c-\u201e]*")++"""
_DISCARD = r"(?: +2>(?:&1|/dev/null))?"
_COMMAND = re.compile(rf" *({_WORD}(?: +(?!2>){_WORD})*+){_DISCARD} *(\|\||&&|[|;]|\Z)")
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")

_DISPATCH = re.compile(
    r"dispatch( --json| --caller[ =]\S+)* (answers|ask|cancel|changes|guide|inbox|log|models|reply"
    r"|result|run|send|sessions (goals|list|read)|spawn|status|tell|wait|watch"
    r"|help|--help|-h)( |\Z)"
)
_NO_OPTION_WRITES = re.compile(
    r"basename|cat|cmp|comm|cut|df|diff|dirname|du|echo|head|ls|nl|pwd|readlink|realpath|sleep"
    r"|stat|tail|tr|true|uname|wc|which|whoami"
)
_GIT_READS = re.compile(
    r"blame|cat-file|diff|diff-tree|grep|log|ls-files|ls-tree|merge-base|rev-list|rev-parse"
    r"|shortlog|show|show-ref|status"
)
_GIT_LISTS = re.compile(
    r"branch( (-[arv]+|--all|--list|--show-current))*|tag( -l| --list)?|remote( -v)?"
)
# Claude Code runs its own `find` and `grep`, which have more ways to write than the usual ones.
_SEARCH = (
    r"-[0-9ABCEFGHILPRSUabcefghilmnoqrstuvwx]+|--(color|context|count|exclude|exclude-dir|files"
    r"|files-with-matches|fixed-strings|glob|hidden|ignore-case|include|line-number|max-count"
    r"|no-heading|recursive|type)"
)
_SAFE_OPTIONS = {
    "find": r"-([ao]|and|or|not|empty|i?(name|path|regex)|m(ax|in)depth|m(min|time)|newer|print0?"
    r"|prune|size|type|\d+\w?)",
    "git": r"-[0-9CGLMSUbeinprstuwz].*|--(abbrev-commit|abbrev-ref|after|all|author|before|branch"
    r"|cached|check|color|count|date|decorate|diff-filter|find-renames|first-parent|follow|format"
    r"|graph|grep|ignore-all-space|max-count|merge-base|merges|name-only|name-status|no-color"
    r"|no-ext-diff|no-merges|no-patch|no-textconv|numstat|oneline|patch|porcelain|pretty|reverse"
    r"|short|shortstat|show-toplevel|since|staged|stat|summary|unified|until|verify|word-diff)",
    "git grep": _SEARCH,  # Its -O opens a program.
    "grep": _SEARCH,
    "rg": _SEARCH,
    "sort": r"-[0-9Vfhknru,.]+",
}
_COULD_BE_AN_OPTION = re.compile(r"(-[^=]*)?[*?^]")


def only_reads(line: str) -> bool:
    """Whether the line is nothing but programs and `dispatch` commands that leave files alone."""
    line = line.strip(" \n")
    position = 0
    while found := _COMMAND.match(line, position):
        globs = not set("*?^").isdisjoint(_QUOTED.sub("", found[1]))
        if not _reads(shlex.split(found[1]), globs):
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
    if program == "git":
        arguments = arguments[arguments[:1] == ["--no-pager"] :]
        if _GIT_LISTS.fullmatch(" ".join(word.replace(" ", "_") for word in arguments)):
            return True
        if not (arguments and _GIT_READS.fullmatch(arguments[0])):
            return False
        program = "git grep" if arguments[0] == "grep" else program
    elif " " in program or program not in _SAFE_OPTIONS:
        return False
    # A glob could expand to a file that is named like an option.
    if globs and any(map(_COULD_BE_AN_OPTION.match, arguments)):
        return False
    options = (word.partition("=")[0] for word in arguments if word.startswith("-"))
    return all(re.fullmatch(f"--?|{_SAFE_OPTIONS[program]}", option) for option in options)
