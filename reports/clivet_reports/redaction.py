"""Keeps secrets out of the evidence and out of messages: those given by name, and by their look."""

import base64
import json
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from urllib.parse import quote, quote_plus

_WORDS = (
    "key|apikey|token|secrets?|passwords?|passwd|pass|passphrase|credentials?"
    "|auth|authorization|cookie|signature|pat|dsn"
)
_SECRET_NAME = re.compile(rf"(?i)(?:^|[^a-z])(?:{_WORDS})(?:$|[^a-z])|_pwd$|password|secret")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_TEMPLATE = re.compile(r"\{\{(.*?)\}\}", re.DOTALL)
_SWITCHES = frozenset({"true", "false", "none", "null"})
_SHORTEST = 4
_SHORTEST_PLAIN = 8  # For a variable whose name does not say that it is secret.
_FRAGMENT = 12

# In running text, "key" or "pass" alone is mostly something else.
_LABEL = (
    r"(?:(?i:(?:api|access|private|secret)[_-]?key|token|secret|passw(?:or)?d|passphrase)"
    r"|_KEY|_PWD|_PASS)"
)
_VALUE = r"""(?:(?<=")[^"\\\n]{4,}|(?<=')[^'\n]{4,}|(?![\[<{$])[^\s"'\\,;&]{6,})"""
_LOOKS = [
    re.compile(pattern)
    for pattern in (
        r"()-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]{0,40}-----|\Z)",
        r"""(?i)((?:authorization|cookie)\\?["']?[:=] *+\\?["']?(?:(?:bearer|basic|token) )?+)"""
        r"""(?!\[)[^\n"'\\]{6,}""",
        r"(\bBearer )[\w.~+/=-]{12,}",
        r"(://[^\s/:@]{0,200}:)[^\s/@]{1,400}(?=@)",
        rf"""({_LABEL}\\?["']? ?[:=] ?\\?["']?"""
        rf"""|--(?:[a-z]{{1,20}}-){{0,3}}{_LABEL} ["']?)(?!tok-|\[){_VALUE}""",
        r"()(?<![\w-])(?:(?:sk|xai|glpat|xox[a-z]|pypi)-|(?:gh[pousr]|github_pat|npm|hf|[sr]k_live)_"
        r"|AIza)[\w-]{20,}",
        r"()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
        r"()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    )
]


class Secrets:
    """Values, each with the name that stands in for it."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._fragments: dict[str, str] = {}
        """The spellings that must not show in part either."""

    def __or__(self, other: Secrets) -> Secrets:
        both = Secrets()
        both._names = other._names | self._names
        both._fragments = other._fragments | self._fragments
        return both

    @classmethod
    def named_in(cls, variables: Mapping[str, str]) -> Secrets:
        """Those of an environment whose names say that they are secret."""
        found = cls()
        for name, value in variables.items():
            if _is_secret(name):
                found._add(name, value, True)
        return found

    @classmethod
    def declared_in(cls, claim: Mapping[str, object]) -> Secrets:
        """All that a claim puts in an environment or a header, and all that it names as secret."""
        found = cls()
        entries = list(_entries(claim, ()))
        variables: dict[str, list[str]] = {}
        for keys, value in entries:
            for key in keys[1:] if keys[:1] in (("vars",), ("matrix",)) or "set" in keys else ():
                variables.setdefault(key, []).append(value)

        def add(name: str, value: str, sure: bool) -> None:
            for word in re.findall(r"\w+", " ".join(_TEMPLATE.findall(value))):
                for inner in variables.pop(word, ()) if sure else variables.get(word, ()):
                    if sure or not _TEMPLATE.search(inner):
                        add(word, inner, sure)
            if not _TEMPLATE.search(value):
                found._add(name, value, sure)

        for keys, value in entries:
            # These have names of the user's for keys, or describe the claim.
            start = 2 if keys[0] in ("files", "home", "mcp") else 1
            if named := [key for key in keys[start:] if _is_secret(key)]:
                add(named[-1], value, True)
            elif {"env", "headers", "http_headers"} & set(keys[:-1]) and "expect" not in keys:
                add(keys[-1], value, False)
            for secret in _by_look(value):
                add("secret", secret, True)
        for (keys, flag), (next_keys, value) in pairwise(entries):
            if keys == next_keys and re.fullmatch(r"--[\w-]+", flag) and _is_secret(flag):
                add(flag.lstrip("-"), value, True)
        return found

    def hide(self, text: str) -> str:
        for value in sorted(self._names, key=len, reverse=True):
            if len(value) >= _SHORTEST_PLAIN:
                text = text.replace(value, f"[{self._names[value]}]")
            elif value in text:  # So short a value turns up inside ordinary words.
                name = f"[{self._names[value]}]".replace("\\", r"\\")
                text = re.sub(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", name, text)
        for value, name in self._fragments.items():
            text = _hide_fragments(text, value, f"[{name}]")
        for pattern in _LOOKS:
            text = pattern.sub(r"\1[secret]", text)
        return text

    def _add(self, name: str, value: str, sure: bool) -> None:
        value = value.strip()
        if len(value) < (_SHORTEST if sure else _SHORTEST_PLAIN) or value.lower() in _SWITCHES:
            return
        for spelling in _spellings(value):
            if name != "secret" or spelling not in self._names:
                self._names[spelling] = name
            if sure and len(spelling) > _FRAGMENT:
                self._fragments.setdefault(spelling, name)


def _is_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(_CAMEL.sub("_", name)))


def _entries(data: object, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each value as text, with the keys that lead to it."""
    if isinstance(data, Mapping):
        for key, value in data.items():
            yield from _entries(value, (*keys, str(key)))
    elif isinstance(data, list | tuple):
        for value in data:
            yield from _entries(value, keys)
    elif data is not None:
        yield keys, str(data)


def _by_look(text: str) -> Iterator[str]:
    for pattern in _LOOKS:
        yield from (match[0][len(match[1]) :] for match in pattern.finditer(text))


def _spellings(value: str) -> set[str]:
    """As it is quoted by JSON, Python, a shell and an address, and as one line."""
    data = value.encode(errors="replace")
    escaped = json.dumps(value)[1:-1]
    return {
        value,
        " ".join(value.split()),
        escaped,
        json.dumps(escaped)[1:-1],
        json.dumps(value, ensure_ascii=False)[1:-1],
        repr(value)[1:-1],
        value.replace("'", "'\"'\"'"),
        quote(data, safe=""),
        quote_plus(data),
        base64.b64encode(data).decode("ascii").rstrip("="),
    }


def _hide_fragments(text: str, value: str, name: str) -> str:
    """What is left of a value in text that was clipped or wrapped."""
    last = len(value) - _FRAGMENT
    for start in (*range(0, last, _FRAGMENT // 2), last):
        pieces, done = [], 0
        while (at := text.find(value[start : start + _FRAGMENT], done)) >= 0:
            left, right = 0, _FRAGMENT
            while left < min(start, at - done) and text[at - left - 1] == value[start - left - 1]:
                left += 1
            while (
                text[at + right : at + right + 1] == value[start + right : start + right + 1] != ""
            ):
                right += 1
            pieces += [text[done : at - left], name]
            done = at + right
        text = "".join([*pieces, text[done:]]) if pieces else text
    return text
