"""What a check makes of one event, request or JSON document, and of them all. It does no I/O.

A check's terms either pick out items or rule something out. One item that is picked out is
enough, but what is ruled out must be in none of them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from clivet.claims.trial import Finding
from clivet.errors import CliError
from clivet.scenario.language.checks import Fields, LogCheck, RequestCheck, Search
from clivet.scenario.run import fields, wording
from clivet.scenario.run.texts import Texts, nodes
from clivet_runtime.sessions import Event
lazy from clivet.model import Request

_ITEMS_SHOWN = 3
_IMAGE_TYPES = ("image", "input_image", "image_url")


class Unreadable(CliError):
    """What there is to look at cannot settle the check, one way or the other."""


class Item(ABC):
    """One thing that a `log` or `request` check looks at."""

    check: Search
    texts: Texts

    @abstractmethod
    def has_properties(self) -> bool:
        """Whether it fits the terms that pick items out, other than by their text."""

    @abstractmethod
    def other_offence(self) -> str | None: ...

    @abstractmethod
    def documents(self) -> list[tuple[Fields, Any]]:
        """Each set of fields that the check lists, with what it is compared to."""

    @abstractmethod
    def __str__(self) -> str: ...

    def qualifies(self) -> bool:
        return self.has_properties() and all(fields.shows(*each) for each in self.documents())

    def is_picked(self) -> bool:
        check = self.check
        return (
            self.qualifies() and self.texts.shows(check) and not self.texts.has_any(check.without)
        )

    def offence(self) -> str | None:
        if self.texts.has_any(self.check.lacks):
            return "has the text"
        found = (fields.offence(*each) for each in self.documents())
        return next(filter(None, found), None) or self.other_offence()

    def fits(self) -> bool:
        return self.is_picked() and not self.offence()


class EventItem(Item):
    check: LogCheck

    def __init__(self, check: LogCheck, event: Event) -> None:
        self.check, self._event, self.texts = check, event, Texts.of_json(event.text)

    def in_scope(self) -> bool:
        tool = self.check.tool
        return _same(self.check, self._event, ("kind", "turn")) and (
            tool is None or offers([self._event.tool or ""], tool)
        )

    def has_properties(self) -> bool:
        return self.in_scope() and _same(self.check, self._event, ("status", "model", "effort"))

    def other_offence(self) -> None:
        return None

    def documents(self) -> list[tuple[Fields, Any]]:
        return [(self.check.raw, self._event.raw)] if self.check.raw else []

    def __str__(self) -> str:
        return wording.event(self._event)


class RequestItem(Item):
    check: RequestCheck

    def __init__(
        self, check: RequestCheck, request: Request, reaches: Callable[[Request, str], bool]
    ) -> None:
        self.check, self._request, self._reaches = check, request, reaches
        self.texts = Texts.of_json(request.text, request.body, [*request.headers.values()])

    def has_properties(self) -> bool:
        check, request = self.check, self._request
        return (
            _same(check, request, ("model", "effort"))
            and (not check.images or self._has_image())
            and (check.size is None or check.size.met(fields.size_of(request.body)))
        )

    def is_picked(self) -> bool:
        # Tools come last, since a deferred one may have to be searched for.
        return super().is_picked() and all(map(self._offers, self.check.tools.has))

    def other_offence(self) -> str | None:
        check = self.check
        if check.images is False and self._has_image():
            return "has an image"
        if check.size and check.size.exceeded(size := fields.size_of(self._request.body)):
            return f"has {size} bytes"
        return next((f"offers {tool}" for tool in check.tools.lacks if self._offers(tool)), None)

    def documents(self) -> list[tuple[Fields, Any]]:
        return [(self.check.headers, self._request.headers), (self.check.body, self._request.body)]

    def _offers(self, tool: str) -> bool:
        if self._request.kind != "main":
            return offers(self._request.tools, tool)
        return self._reaches(self._request, tool)

    def _has_image(self) -> bool:
        blocks = (node for node in nodes(self._request.body) if isinstance(node, dict))
        return any(block.get("type") in _IMAGE_TYPES for block in blocks)

    def __str__(self) -> str:
        return wording.request(self._request)


def weigh(
    check: LogCheck | RequestCheck, items: Sequence[Item], besides: Sequence[Item] = ()
) -> Finding:
    """`besides` are not counted, but must not hold the text that is ruled out either."""
    wanted = wording.wanted(check)
    if check.count == 0:
        return _none(wanted, [item for item in (*items, *besides) if item.fits()], items)
    picked = [item for item in items if item.is_picked()]
    offending = [item for item in picked if item.offence()]
    hidden = [item for item in besides if item.texts.has_any(check.lacks)]
    offending += [item for item in hidden if item.is_picked()]
    if offending:
        found = f"found {len(offending)} at fault, and the last {offending[-1].offence()}"
        if check.lacks and check.picks and len(offending) < len(picked):
            found += "; to pass over those, write without in place of lacks"
        return Finding(False, wanted, found, _shown(offending))
    if not (items or check.picks):
        raise Unreadable(
            f"there is nothing to inspect: {wanted}, but there is none; to claim that, use count: 0"
        )
    if picked:
        _require_plain(check, [*items, *hidden])
        _require_fields(picked)
    if check.every and len(picked) < len(items):
        missed = [item for item in items if not item.is_picked()]
        return Finding(False, wanted, f"{len(missed)} of {len(items)} do not fit", _shown(missed))
    passed = bool(picked) if check.count is None else len(picked) == check.count
    found = "" if passed else f"found {len(picked) or 'none'}"
    return Finding(passed, wanted, found, _shown(picked or items))


def weigh_json(wanted: Fields, text: str) -> str | None:
    """Why the JSON documents in a text do not fit, if they do not."""
    try:
        documents = fields.documents(text)
    except (ValueError, RecursionError) as error:
        return f"it is not JSON ({error})"
    picked = [document for document in documents if fields.shows(wanted, document)]
    if not picked:
        return "no JSON value in it has those fields"
    if offence := next(filter(None, (fields.offence(wanted, each) for each in picked)), None):
        return f"it {offence}"
    _require_seen(fields.unseen(wanted, picked))
    return None


def offers(tools: Iterable[str], name: str) -> bool:
    """Each CLI prefixes an MCP tool and spells its dots and hyphens in its own way."""
    wanted = _spellings(name.removeprefix("mcp__"))
    endings = tuple(f"__{each}" for each in wanted)
    return any(
        each in wanted or each.endswith(endings) for tool in tools for each in _spellings(tool)
    )


def _spellings(name: str) -> set[str]:
    plain = name.replace("-", "_")
    return {plain.replace(".", "_"), plain.replace(".", "__")}


def _none(wanted: str, found: Sequence[Item], items: Sequence[Item]) -> Finding:
    return Finding(
        not found, wanted, f"found {len(found)}" if found else "", _shown(found or items)
    )


def _require_plain(check: Search, items: Sequence[Item]) -> None:
    """`contains: A, lacks: B` can mean that B is nowhere, or only that it is not beside A."""
    for item in items if check.contains or check.matches else ():
        passed_over = item.texts.has_any(check.without)
        if item.texts.has_any(check.lacks) and item.qualifies() and not passed_over:
            raise Unreadable(
                f"the text under lacks is there ({item}), but not beside the other text; to"
                " claim that it is nowhere, give lacks a check of its own, else write without"
            )


def _require_fields(picked: Sequence[Item]) -> None:
    for column in zip(*(item.documents() for item in picked), strict=True):
        _require_seen(fields.unseen(column[0][0], [document for _, document in column]))


def _require_seen(path: str | None) -> None:
    if path:
        raise Unreadable(f"there is no {path} to inspect; to claim that, use exists: false")


def _same(check: object, actual: object, names: Iterable[str]) -> bool:
    return all(getattr(check, name) in (None, getattr(actual, name)) for name in names)


def _shown(items: Sequence[Item]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, items[-_ITEMS_SHOWN:])))
