"""Turns what was seen into flat facts, without whatever varies from run to run."""

import contextlib
import datetime
import hashlib
import json
import platform
import re
import sys
import urllib.parse
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from clivet.survey import mcp_server
from clivet.survey.place import KEY, Place
from clivet_reports.surveys.survey import SEPARATOR, Facts, prose_value
from clivet_reports.text import well_formed

MARK = re.compile(r"\bmk-[a-z0-9]+(?:-[a-z0-9]+)*")
"""A word that a situation plants in a file or an answer, to see where it turns up."""

_VARYING = {
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}": "<id>",
    r"(?<![0-9A-Za-z])[a-z]?[0-9a-f]{12,}\b": "<id>",
    r"\b\d{4}([-/])\d\d\1\d\d(?:[T ]\d\d[:-]\d\d[:\-\d.]*(?:Z|\+00:00| UTC)?)?(?![\d\]])": "<date>",
    r"(?<![\w.])\d+\.\d+ ?(?:seconds|s|ms)\b|\b\d+ ?ms\b|(?<=Wall time: )\d+ seconds": "<time>",
    r"(?<=127\.0\.0\.1[:/])\d+": "<port>",
    r"\b1[6-9]\d{8}(?:\d{3})?\b": "<time>",
}
_COMMON = [(re.compile(pattern), name) for pattern, name in _VARYING.items()]
_DATED_NAME = re.compile(r"(?<=[a-z0-9])([-=])(20\d\d)-(\d\d)-(\d\d)(?![T\d])")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_WORD = re.compile(r"\S{1,100}")
_ID = re.compile(
    r"(?i:(?:^|[_-])(?:u?u?ids?|slug|hash|signature|pid|nonce))$|[a-z](?:Ids?|Uuids?)$"
)
_PROSE = frozenset(("text", "content", "output", "description", "message", "delta", "thinking"))
_NAMING = ("slug", "model", "name", "value", "key", "id", "modelId")
_ABOUT_MODELS = ("model", "catalog", "setting")
_LINE = 200
_DEEPEST = 7


class Notebook:
    """The facts of one situation, by scene: a run or a script that has a name of its own."""

    def __init__(self, place: Place, version: str, prose: dict[str, str]) -> None:
        self._topics = {"ending", "dialog", *place.situation.record}
        self._scenes: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._prose, self._habits = prose, place.habits
        self._cleaned: dict[str, str] = {}
        self.scene = ""
        self.model = ""
        """It is told once, from the wire, and not again wherever the CLI repeats it."""
        root, today = place.root.as_posix(), datetime.date.today()
        self.fixed = {
            root: "",
            re.sub(r"\W", "-", root): "<root>",
            urllib.parse.quote(root, safe=""): "<root>",
            mcp_server.__file__: "<server>",
            sys.executable: "<python>",
            place.env["PATH"]: "<path>",
            KEY: "<key>",
            version: "<version>",
            platform.release(): "<kernel>",
            f"{today:%B %Y}": "<month>",
        }
        """Text that is replaced wherever it stands."""
        self._patterns = [*((re.compile(p), n) for p, n in place.habits.rewrite.items()), *_COMMON]

    def wants(self, *topics: str) -> bool:
        return not self._topics.isdisjoint(topics)

    def clean(self, text: str) -> str:
        if (cleaned := self._cleaned.get(text)) is None:
            cleaned = _COLOUR.sub("", text)
            for old in sorted(self.fixed, key=len, reverse=True):
                cleaned = cleaned.replace(old, self.fixed[old])
            # The date in the name of a beta or an API version is no noise.
            cleaned = _DATED_NAME.sub("\\1\\2\0\\3\0\\4", cleaned)
            for pattern, name in self._patterns:
                cleaned = pattern.sub(name, cleaned)
            cleaned = self._cleaned[text] = well_formed(cleaned.replace("\0", "-"))
        return cleaned

    def note(self, topic: str, path: Sequence[str], *values: str) -> None:
        if topic in self._topics:
            self.note_exactly(topic, path, *(self.clean(value)[:_LINE] for value in values))

    def note_exactly(self, topic: str, path: Sequence[str], *values: str) -> None:
        if topic in self._topics:
            key = SEPARATOR.join([topic, *(self.clean(p).replace(SEPARATOR, " ") for p in path)])
            if self.model and topic not in _ABOUT_MODELS:
                key = key.replace(self.model, "<model>")
                values = tuple(value.replace(self.model, "<model>") for value in values)
            self._scenes[self.scene][key].update(values)

    def note_lines(self, topic: str, path: Sequence[str], text: str) -> None:
        for line in filter(None, map(str.strip, text.splitlines())):
            self.note(topic, [*path, self.clean(line)[:_LINE]])

    def note_prose(self, topic: str, path: Sequence[str], text: str) -> None:
        """A vendor's words stay out of the facts, which hold their hash and size."""
        if topic in self._topics and text:
            text = self.clean(text)
            digest = hashlib.sha256(text.encode()).hexdigest()[:12]
            self._prose[digest] = text
            self.note_exactly(topic, path, prose_value(digest, len(text)))

    def note_shape(self, topic: str, path: Sequence[str], value: Any, exact: bool = False) -> None:
        """Each field, with its type or its value if that is one word. `exact` keeps numbers too."""
        if topic not in self._topics or len(path) > _DEEPEST:
            return
        name = path[-1] if path else ""
        if isinstance(value, str) and value.startswith('{"') and name not in _PROSE:
            with contextlib.suppress(ValueError):
                value, exact = json.loads(value), False
        if isinstance(value, dict):
            if path:
                self.note(topic, path, "object")
            for field, inner in value.items():
                self.note_shape(topic, [*path, field], inner, exact)
        elif isinstance(value, list):
            self.note(topic, path, "list")
            for inner in value:
                tag = _tag(inner, exact)
                self.note_shape(topic, [*path, f"[{tag}]"] if tag else path, inner, exact)
        else:
            self.note(topic, path, self._leaf(name, value, exact))

    def facts(self) -> dict[str, Facts]:
        noise = re.compile("|".join(self._habits.noise) or "(?!)")
        scenes: dict[str, Facts] = {}
        for scene, found in sorted(self._scenes.items()):
            facts = scenes[scene] = {}
            for key, values in sorted(found.items()):
                words = key.replace(SEPARATOR, " ")
                if not noise.match(words):
                    facts[key] = tuple(sorted(v for v in values if not noise.match(f"{words}={v}")))
        return scenes

    def _leaf(self, name: str, value: Any, exact: bool) -> str:
        if isinstance(value, str):
            if not value:
                return '""'
            if name in _PROSE or _ID.search(name) or len(value) > 2 * _LINE:
                return "text"
            return value if _WORD.fullmatch(self.clean(value)) else "text"
        if value is None or isinstance(value, bool) or (exact and not _ID.search(name)):
            return json.dumps(value)
        return "number"


def _tag(item: Any, by_name: bool) -> str:
    """What tells an object in a list from its neighbours."""
    if isinstance(item, dict):
        for field in (*(_NAMING if by_name else ()), "type", "role", "name"):
            if isinstance(tag := item.get(field), str):
                return tag
    return ""


def kind_of(message: Mapping[str, Any], paths: Iterable[str]) -> str:
    words: list[str] = []
    for path in paths:
        value: Any = message
        for name in path.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        if isinstance(value, str):
            words.append(value)
    return "/".join(words) or "message"
