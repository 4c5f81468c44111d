"""How much one difference weighs, and under which title it is told."""

import re
from collections.abc import Collection

from clivet_reports.surveys.changes import Difference
from clivet_reports.surveys.topics import BREAKAGE, TOPICS, UNKNOWN

_OPT_OUT = 84
_MINOR = 28
_NESTED = ("event", "log", "reply", "setting", "catalog", "schema", "payload", "mcp")
_BOOKKEEPING = re.compile(r"(?i)x-stainless-|^user-agent$")


def weigh(each: Difference, accepted: Collection[str]) -> tuple[int, str]:
    """A weight of 0 drops it. `accepted` holds the command lines that the newer version takes."""
    topic = TOPICS.get(each.topic, UNKNOWN)
    weight, title = topic.weight(each.change), topic.title(each.change)
    before, after = " ".join(each.before), " ".join(each.after)
    match each.topic, each.change:
        case "ending", _ if _is_well(after) and not _is_well(before):
            return _MINOR + 12, "Now runs to its end"
        case ("accepted" | "method", "changed") if not after.startswith("refused"):
            return _MINOR, "Now accepted"
        case ("accepted" | "method", "changed") if before.startswith("refused"):
            return 7, "Refused in other words"
        case "call", "changed":
            # What now runs unasked can be a hole, but what stopped running is reported first.
            return weight - 18 * (after == "ran") - 8 * (
                before != "ran"
            ), f"Calls: {before} → {after}"
        case "command", "gone" if _is_accepted(each, accepted):
            return _MINOR + 10, "Gone from --help, but still accepted"
        case "command", "changed" if "listed" in before or "hidden" in before:
            return _MINOR, "Commands listed or hidden"
        case "command", "grown" if "deprecated" in after:
            return BREAKAGE - 4, "Deprecated"
        case "feature", "changed" if {"true", "false"} & {*each.after}:
            return 67, "Features turned on or off by default"
        case "feature", "changed" if {"removed", "deprecated"} & {*each.after}:
            return 60, "Features removed or deprecated"
        case "feature", "changed":
            return 14, "Features at another stage"
        case "feature", "new" if "true" in each.after and "removed" not in each.after:
            return 45, "New features, on by default"
        case ("parameter" | "schema", _) if "required" in each.after:
            return 63 if each.topic == "parameter" else 52, f"Now required: {topic.noun}"
        case ("parameter" | "schema", "changed") if each.before == ("required",) and not after:
            return _MINOR, f"Now optional: {topic.noun}"
        case ("size" | "length", "changed"):
            return _by_growth(each, weight), title
        case "header", _ if _BOOKKEEPING.match(each.path[0]) and each.change != "gone":
            return 13, "Headers that name the client changed"
        case "header" | "body", _ if len(each.path) > (1 if each.topic == "header" else 2):
            if "metadata" in each.path[0]:
                return weight - 36, f"{title}, inside metadata"
        case "setting", "changed" if before == "null":
            return _MINOR, "Defaults now spelled out"
        case "payload" | "environment", "gone" | "new" if len(each.path) == 1:
            return 0, ""  # That the hook or server did not run is told by itself.
        case "tool", "gone" if each.elsewhere:
            return weight - 7, "Tools no longer offered, in some situations"
        case "event", "new" if len(each.path) == 1:
            return 54, "New kinds of output event"
        case "log", "new" if len(each.path) == 1:
            return 43, "New kinds of session log record"
        case "log", "gone" if len(each.path) == 1:
            return 85, "Session log records gone"
        case "cache", _ if "lost" in before:
            return _MINOR, "The prompt cache is kept, or lost in another way"
        case "cache", _ if "lost" in after:
            return 88, "The prompt cache is lost"
    if each.opt_out and topic.sent and each.change in ("new", "grown"):
        weight = max(weight, _OPT_OUT)
    if each.topic in _NESTED and each.elsewhere and len(each.path) > 1:
        # The format still has it, so this more likely follows from some other change.
        return max(5, weight - 30), f"{title}, in some situations"
    if each.topic in _NESTED and weight:
        # What lies deep inside a message has fewer readers.
        weight = max(5, weight - 6 * max(0, len(each.path) - 3))
    return weight, title


def _is_well(ending: str) -> bool:
    return ending in ("exit code 0", "ran to the end", "took place")


def _is_accepted(each: Difference, accepted: Collection[str]) -> bool:
    line = " ".join(filter(None, each.path))
    forms = (line, f"-p {line}")
    return any(f"{words} ".startswith(f"{form} ") for words in accepted for form in forms)


def _by_growth(each: Difference, weight: int) -> int:
    before, after = int(each.before[0]), int(each.after[0])
    ratio = max(before, after) / max(1, min(before, after))
    if each.topic == "length":
        return 64 if ratio > 1.3 and abs(after - before) > 1000 else 0
    if ratio < 1.03:
        return 0
    return 62 if ratio > 1.1 and abs(after - before) >= 500 else weight
