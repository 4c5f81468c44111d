"""The facts that need no model: the help tree, what is accepted, and what the binary names."""

import json
import mmap
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from pathlib import Path

from clivet.survey.facts import Notebook
from clivet.survey.plan import Tries
from clivet.survey.wire_facts import note_schema

type Execute = Callable[[Sequence[str]], Awaitable[tuple[int, str]]]
"""Runs the CLI with these arguments and no input, and gives its exit code and all it said."""

_UNKNOWN = "--zz-no-such-flag"
_DEEPEST = 3
_SECTION = re.compile(r"^(\S[^\n]*):\n((?:(?: .*)?\n)*)", re.MULTILINE)
_ENTRY = re.compile(
    r"^(?: {2}(?=\S)| {6}(?=--))(.*?)(?: {2,}|$)((?s:.*?))(?=^ {2}\S|^ {6}--|\Z)", re.M
)
_CHOICES = re.compile(r"\(choices: (.*?)(?:, (?:default|preset):|\))|\[possible values: (.*?)\]")
_DEFAULT = re.compile(r"\[default: (.*?)\]|[(,] ?default: (\"[^\"]*\"|[\w.-]+)\)")
_ALIASES = re.compile(r"\[alias(?:es)?: (.*?)\]")


async def note_help(book: Notebook, execute: Execute, hidden: Sequence[str]) -> None:
    pages: dict[tuple[str, ...], str] = {}
    waiting: list[tuple[str, ...]] = [()]
    unlisted = [tuple(command.split()) for command in hidden]
    while waiting or unlisted:
        listed = bool(waiting)
        command = (waiting or unlisted).pop(0)
        if command in pages:
            continue
        code, page = await execute([*command, "--help"])
        pages[command] = page
        # An unknown word is taken for a prompt, and gets the help of the command above.
        if command and (code != 0 or page == pages.get(command[:-1])):
            continue
        name = " ".join(command)
        book.note("command", [name], "listed" if listed else "hidden")
        book.note_prose("help", [name or "--help"], page)
        for title, head, text in help_entries(page):
            aliases = [a for found in _ALIASES.findall(text) for a in found.split(", ")]
            if head.startswith("-"):
                for flag in [*re.findall(r"(?<![\w<\[-])--?\w[\w-]*", head), *aliases]:
                    book.note("command", [name, flag], *_traits(head, text))
            elif "command" in title.lower() and not head.startswith("help"):
                word, *others = head.split()[0].split("|")
                for alias in (*others, *aliases):
                    book.note("command", [" ".join([*command, alias])], f"alias of {word}")
                if len(command) < _DEEPEST and re.fullmatch(r"[a-z][\w-]*", word):
                    waiting.append((*command, word))


def help_entries(page: str) -> Iterator[tuple[str, str, str]]:
    """Each entry's section, head and text, in the layouts of clap and commander."""
    for title, body in _SECTION.findall(f"{page}\n"):
        for head, text in _ENTRY.findall(body):
            yield title, head, text


def _traits(head: str, text: str) -> Iterator[str]:
    if value := re.search(r" ([<\[])", head):
        yield "takes a value" if value[1] == "<" else "may take a value"
    flat = " ".join(text.split())
    choices = [c.strip(' "') for found in _CHOICES.findall(flat) for c in "".join(found).split(",")]
    if "Possible values:" in text:
        choices += re.findall(r"^ +- ([\w-]+)", text, re.MULTILINE)
    yield from (f"={choice}" for choice in choices)
    yield from (f"default {''.join(found)}" for found in _DEFAULT.findall(flat))
    if re.search(r"(?i)\bdeprecated\b", flat):
        yield "deprecated"


async def note_tries(book: Notebook, execute: Execute, tries: Tries) -> None:
    """Words that are accepted together take one run. A refusal names the first that is not."""
    groups: dict[int, list[str]] = defaultdict(list)
    seen: Counter[str] = Counter()
    for number, words in enumerate(tries.words):
        flag = words.split()[0]
        groups[seen[flag] if tries.packed else number].append(words)
        seen[flag] += 1
    waiting = list(groups.values())
    while waiting:
        group = waiting.pop()
        given = [word for words in group for word in shlex.split(words)]
        after = [_UNKNOWN] if tries.after is None else tries.after
        code, said = await execute([*tries.before, *given, *after])
        lines = [line.strip() for line in said.splitlines() if line.strip()]
        reason = next((line for line in lines if re.match("(?i)error", line)), "".join(lines[:1]))
        if reason.endswith(":") or "Caused by:" in lines:
            reason = f"{reason} {lines[-1]}"
        named = [w for w in group if re.search(rf"'{re.escape(w.split()[0])}[' ]", reason)]
        if code == 0 or _UNKNOWN in reason:
            verdicts = dict.fromkeys(group, "accepted")
        elif len(group) == 1 or len(named) == 1:
            verdicts = {(named or group)[0]: f"refused: {reason}"}
            waiting += filter(None, [[words for words in group if words not in verdicts]])
        else:
            verdicts = {}
            waiting += [group[: len(group) // 2], group[len(group) // 2 :]]
        for words, verdict in verdicts.items():
            book.note("accepted", [" ".join(tries.before), words], verdict)


def note_names(book: Notebook, program: Path, pattern: str) -> None:
    with program.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        for alternative in pattern.split():  # Each starts with a literal, which makes it quick.
            for name in set(re.findall(alternative.encode(), data)):
                book.note("variable", [name.decode()])


def note_schemas(book: Notebook, path: Path) -> None:
    if not path.exists():
        return
    waiting = [json.loads(path.read_bytes())["definitions"]]
    while waiting:
        for name, schema in waiting.pop().items():
            if re.fullmatch(r"v\d+", name):
                waiting.append(schema)
                continue
            variants = schema.get("oneOf", ()) if isinstance(schema, dict) else ()
            methods = [
                v["properties"]["method"] for v in variants if "method" in v.get("properties", ())
            ]
            for method in methods:
                book.note("offered", [name, *method.get("enum", ())])
            if not methods:
                note_schema(book, "schema", [name], schema)
