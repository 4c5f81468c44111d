"""The vendors' prompts and descriptions. They stay in the user's cache, and are known by hash."""

import contextlib
import difflib
import re
from collections.abc import Mapping
from pathlib import Path

import msgspec

from clivet_reports.files import replace_file
from clivet_reports.surveys.survey import prose_of

type Prose = Mapping[str, str]

_SENTENCE_END = re.compile(r"\n+|(?<=[.!?:]) +(?=[A-Z`*])")
_CONTEXT_WORDS = 2


def load(cache: Path, cli: str, version: str) -> dict[str, str]:
    with contextlib.suppress(OSError, msgspec.DecodeError):  # The text is only ever an extra.
        return msgspec.json.decode(_path(cache, cli, version).read_bytes(), type=dict[str, str])
    return {}


def add(cache: Path, cli: str, version: str, prose: Prose) -> None:
    content = msgspec.json.encode(load(cache, cli, version) | dict(prose))
    replace_file(_path(cache, cli, version), content)


def text_of(value: str, prose: Prose) -> str:
    return prose.get(found[0], "") if (found := prose_of(value)) else value


def changed_sentences(old: str, new: str) -> list[str]:
    """Each sentence that went or came, after `- ` or `+ `. One that only moved is neither."""
    before, after = (dict.fromkeys(map(str.strip, _SENTENCE_END.split(t))) for t in (old, new))
    was, now = list(before), list(after)
    lines = []
    for _, a, b, c, d in difflib.SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
        lines += [f"- {line}" for line in was[a:b] if line and line not in after]
        lines += [f"+ {line}" for line in now[c:d] if line and line not in before]
    return lines


def differing_words(old: str, new: str) -> tuple[str, str]:
    """Both texts in quotes, from just before the first word in which they differ."""
    was, now = old.split(), new.split()
    pairs = enumerate(zip(was, now, strict=False))
    first = next((n for n, (a, b) in pairs if a != b), min(len(was), len(now)))
    start = max(0, first - _CONTEXT_WORDS)
    before, after = (f'"{"… " * bool(start)}{" ".join(w[start:])[:300]}"' for w in (was, now))
    return before, after


def _path(cache: Path, cli: str, version: str) -> Path:
    return cache / "prose" / re.sub(r"[^\w.-]", "_", f"{cli}-{version}.json")
