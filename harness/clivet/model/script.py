"""Chooses a reply from the request alone. There is no counter, because CLIs retry."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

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


def scripted_reply(rules: Iterable[Rule], request: Request) -> Reply | None:
    """The reply of the first rule that fits."""
    for rule in rules:
        if rule.request != request.kind:
            continue
        groups = _groups(rule, request)
        if groups is not None and (rule.applies is None or rule.applies(request)):
            return rule.reply(groups) if callable(rule.reply) else rule.reply
    return None


def _groups(rule: Rule, request: Request) -> dict[str, str] | None:
    groups: dict[str, str] = {}
    for pattern, entries in ((rule.when, request.news), (rule.recall, request.entries)):
        if pattern is not None:
            match = re.search(pattern, joined(entries))
            if match is None:
                return None
            groups |= match.groupdict(default="")
    return groups


def default_reply(request: Request) -> Reply:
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
