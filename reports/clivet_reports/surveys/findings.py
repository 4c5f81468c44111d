"""Gathers the differences between two surveys into findings, and ranks them."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from clivet_reports.surveys.changes import Difference, Gap, differences
from clivet_reports.surveys.prose import Prose, changed_sentences, differing_words, text_of
from clivet_reports.surveys.survey import Survey, prose_of
from clivet_reports.surveys.topics import BREAKAGE, TOPICS, UNKNOWN
from clivet_reports.surveys.weights import weigh

type Rank = Literal["breakage", "changed", "new"]

_TYPES = frozenset(("object", "list", "text", "number", "null", "true", "false", '""', "string"))
_ECHOES = ("event", "log", "payload", "reply", "schema", "setting", "catalog", "shown")
_PROTOCOL = ("event", "reply", "setting", "schema")
_VALUED = ("header", "body", "cache", "feature", "environment", "wrapping", "setting", "message")
_NAME = re.compile(r"^--|\w[_./-]\w|[a-z][A-Z]")
_MOST_NAMED = 3


class Item(Struct, omit_defaults=True):
    """One thing that changed."""

    subject: str
    before: str
    """Empty if it is new, or only gained something."""
    after: str
    key: str
    """The same for the same fact in every pair of versions."""
    situations: list[str]
    names: list[str] = []
    """The words by which a user's source would name it."""
    note: str = ""
    lines: list[str] = []
    """The sentences that went and came, where the cache holds the text."""


class Finding(Struct):
    id: str
    rank: Rank
    weight: int
    topic: str
    title: str
    items: list[Item]
    situations: list[str]
    again: str
    """The command that shows it again."""
    mentions: list[str] = []
    """Where the user's source names it, as `file:line: name`."""


class Comparison(Struct):
    cli: str
    before: str
    after: str
    platform: str
    compared: int
    findings: list[Finding]
    gaps: list[Gap]


def compare(old: Survey, new: Survey, prose: Prose | None = None) -> Comparison:
    """Without `prose`, no finding holds a vendor's text."""
    found, gaps = differences(old, new)
    accepted = _accepted(new)
    weighed = [(each, *weigh(each, accepted)) for each in found]
    weighed = sorted((w for w in weighed if w[1]), key=lambda w: (-w[1], -_breadth(w[0])))
    groups: dict[tuple[str, str], list[tuple[Difference, int]]] = defaultdict(list)
    homes: dict[object, tuple[str, str]] = {}
    for each, weight, title in _without_echoes(weighed):
        group = each.topic, title
        # One field of the protocol shows in its events, its replies and its schema.
        if each.topic in _PROTOCOL and each.path[1:] and _NAME.search(each.path[-1]):
            group = homes.setdefault((each.path[-1], each.change), group)
        groups[group].append((each, weight))
    findings = [
        _finding(old, new, title, members, prose or {}) for (_, title), members in groups.items()
    ]
    findings.sort(key=lambda finding: (-finding.weight, finding.id))
    compared = len(new.situations | old.situations) - len(gaps)
    return Comparison(new.cli, old.version, new.version, new.platform, compared, findings, gaps)


def _accepted(survey: Survey) -> set[str]:
    return {
        " ".join(key.split()[1:])
        for observed in survey.situations.values()
        for key, values in observed.scenes.get("", {}).items()
        if key.startswith("accepted") and values == ("accepted",)
    }


def _breadth(each: Difference) -> int:
    """Whole things before their parts, then what more situations show."""
    return min(len(each.scenes), 9) - 10 * len(each.path)


def _without_echoes(
    weighed: Sequence[tuple[Difference, int, str]],
) -> Iterable[tuple[Difference, int, str]]:
    """A tool or model that changed is not told again where the CLI only repeats it."""
    went: set[str] = set(_TYPES)
    came: set[str] = set(_TYPES)
    for each, _, _ in weighed:
        if each.topic in ("tool", "move", "model"):
            own = each.path if each.topic == "tool" else ()
            went.update(each.before, own if each.change == "gone" else ())
            came.update(each.after, own if each.change == "new" else ())
    for each, weight, title in weighed:
        is_value = each.change in ("changed", "grown") and {*each.before, *each.after} - _TYPES
        is_told = went.issuperset(each.before) and came.issuperset(each.after)
        if not (each.topic in _ECHOES and is_value and is_told):
            yield each, weight, title


def _finding(
    old: Survey, new: Survey, title: str, members: list[tuple[Difference, int]], prose: Prose
) -> Finding:
    first, weight = members[0]
    alike: dict[object, list[Difference]] = defaultdict(list)
    for each, _ in members:
        # The same field, changed in the same way in several kinds of message, is one item.
        leaf = each.path[-1:] if len(each.path) > 1 and each.topic != "hook" else each.path
        if each.topic == "hook":
            leaf = each.path[:1]
        whole = each.change in ("gone", "new") or each.topic == "size"
        alike[leaf, each.change, each.cause, () if whole else (each.before, each.after)].append(
            each
        )
    sets = list(alike.values())
    if first.topic == "hook":  # The hook on every event says the most.
        sets.sort(key=len, reverse=True)
    items = [_item(same, prose) for same in sets]
    scenes = list(dict.fromkeys(scene for item in items for scene in item.situations))
    id = hashlib.sha256(f"{title}\n{items[0].key}".encode()).hexdigest()[:6]
    rank: Rank = "new" if first.change == "new" else "changed"
    return Finding(
        id=id,
        rank="breakage" if weight >= BREAKAGE else rank,
        weight=weight,
        topic=first.topic,
        title=title,
        items=items,
        situations=scenes,
        again=f"clivet diff {new.cli} {old.version} {new.version} --show {id}",
    )


def _item(same: list[Difference], prose: Prose) -> Item:
    first = same[0]
    topic = TOPICS.get(first.topic, UNKNOWN)
    item = Item(
        subject=_subject(same, topic.joint),
        before=", ".join(first.before),
        after=", ".join(first.after),
        key=first.key,
        situations=list(dict.fromkeys(scene for each in same for scene in each.scenes)),
        names=sorted({name for each in same for name in _names(each)}),
        note=text_of(first.words, prose) if prose_of(first.words) else first.words,
    )
    if first.change in ("gone", "new"):
        values = (*first.before, *first.after) if first.topic in _VALUED else ()
        said = ", ".join(value for value in values if value not in _TYPES - {"true", "false"})
        item.subject += f" = {said}" if said else ""
        item.before = item.after = ""
    elif first.topic == "call":  # The title says how, and the survey's own refusal says nothing.
        item.before = item.after = ""
        item.note = "" if first.after[0].startswith(("asked", "ran")) else item.note
    elif first.topic == "move":
        item.subject = ""
    elif first.topic in ("accepted", "method") and not item.after.startswith("refused"):
        item.before = item.after = ""
    elif (was := prose_of(item.before)) and (now := prose_of(item.after)):
        item.before, item.after = f"{was[1]:,}", f"{now[1]:,} characters"
        if was[0] in prose and now[0] in prose:
            if first.topic == "result":
                item.before, item.after = differing_words(prose[was[0]], prose[now[0]])
            else:
                texts = [[text_of(value, prose) for value in pair] for pair in first.texts]
                lines = (line for pair in texts if all(pair) for line in changed_sentences(*pair))
                item.lines = list(dict.fromkeys(lines))
    elif first.topic in ("size", "length") and (size := int(first.before[0])):
        item.note = f"{int(first.after[0]) / size - 1:+.0%}"
    if first.opt_out and topic.sent and first.change in ("new", "grown"):
        item.note = f"also with {first.opt_out if len(first.opt_out) < 50 else 'opt-outs set'}"
    return item


def _subject(same: Sequence[Difference], joint: str) -> str:
    paths = list(dict.fromkeys(each.path for each in same))
    if len(paths) == 1:
        return _joined(paths[0], joint)
    if same[0].topic == "hook":
        events = [path[1] for path in paths]
        if len(events) > _MOST_NAMED:
            events = list(dict.fromkeys(event.split()[0] for event in events))
        return f"{paths[0][0]}: {_some(events, 8)}"
    holders = [_joined(path[:-1], joint) or "the top level" for path in paths]
    return f"{paths[0][-1]} (in {_some(holders, _MOST_NAMED - 1)})"


def _joined(path: Sequence[str], joint: str) -> str:
    return joint.join(filter(None, path)).replace(".[", "[")


def _some(names: Sequence[str], most: int) -> str:
    more = f" +{len(names) - most}" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def _names(each: Difference) -> Iterable[str]:
    """A common word would be found in any source, so only what looks like a name counts."""
    words = [*each.path[-1:], *each.before]
    if each.topic in ("hook", "event", "log"):
        words += each.path[:2]
    if each.topic in ("context", "call", "result", "ending", "stderr", "stdout", "help", "prompt"):
        return
    for word in re.findall(r"-{0,2}[A-Za-z][\w./-]*\w", " ".join(words)):
        last = word.rpartition("/")[2] if each.topic in ("event", "log") else word
        if _NAME.search(last) or (each.topic in ("tool", "move", "hook") and last[:1].isupper()):
            yield last
