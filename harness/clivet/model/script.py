"""Chooses a reply from the request, so that a CLI that retries gets the same one again."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from clivet import patterns
from clivet.model.replies import Reply, Say, Shell
from clivet.model.request import Kind, Request, joined

_PLEASE_RUN = re.compile(r"Please run `([^`]+)`")


@dataclass(frozen=True)
class Rule:
    reply: Reply | Callable[[Mapping[str, str]], Reply]
    """A function receives the named groups of `when` and `recall`."""
    when: str | None = None
    """A regular expression that the news must match."""
    recall: str | None = None
    """A regular expression that the conversation so far must match."""
    request: Kind = "main"
    applies: Callable[[Request], bool] | None = None
    """Narrows the rule, to one task for example. It runs in a thread, and may block."""
    model: str | None = None
    """A regular expression that the id of the model asked must match."""
    times: int | None = None
    """The rule fits only this many requests, as for a fault that a retry gets past."""
    _fitted: Iterator[int] = field(
        default_factory=itertools.count, init=False, repr=False, compare=False
    )

    def reply_to(self, request: Request) -> Reply | None:
        if self.request != request.kind or not patterns.search(self.model or "", request.model):
            return None
        groups = _groups(self, request)
        if groups is None or (self.applies and not self.applies(request)):
            return None
        if self.times is not None and next(self._fitted) >= self.times:
            return None
        return self.reply(groups) if callable(self.reply) else self.reply


def scripted_reply(rules: Iterable[Rule], request: Request) -> Reply | None:
    """The reply of the first rule that fits."""
    return next(filter(None, (rule.reply_to(request) for rule in rules)), None)


def _groups(rule: Rule, request: Request) -> dict[str, str] | None:
    groups: dict[str, str] = {}
    for pattern, entries in ((rule.when, request.news), (rule.recall, request.entries)):
        if pattern is not None:
            match = patterns.search(pattern, joined(entries))
            if match is None:
                return None
            groups |= match.groupdict(default="")
    return groups


def default_reply(request: Request) -> Say | Shell:
    """Do as asked, else repeat the tool result, so that most scenarios need no rule."""
    asked = [
        command
        for role, text in request.news
        if role == "user"
        for command in _PLEASE_RUN.findall(text)
    ]
    if asked:
        return Shell(asked[-1])
    results = [text for role, text in request.news if role == "tool_result"]
    return Say("\n".join(results).strip() or "Done.")
