"""How much one reply holds, and in what order."""

from collections.abc import Callable, Iterable

from clivet_runtime import text
from clivet_runtime.replies import Item

REPLY_TOKENS = 4500
MESSAGE_TOKENS = 3500
# What is left of a reply once the result's heading, its unread input and its path have had theirs.
RESULT_TOKENS = 4000
_LAST_LINE_TOKENS = 20
_FAILURES = ("failed", "refused", "stalled", "interrupted", "cancelled")


def end_of(result: str) -> str:
    return _fitted(lambda tokens: text.tail(result, tokens), RESULT_TOKENS)


def both_ends(message: str) -> str:
    def cut(tokens: int) -> str:
        if text.tokens(message) <= tokens:
            return message
        start, end = text.head(message, tokens // 2 - 10), text.tail(message, tokens // 2 - 10)
        left_out = len(message) - len(start) - len(end)
        return f"{start}\n[… {left_out:,} characters left out …]\n{end}"

    return _fitted(cut, MESSAGE_TOKENS)


def _fitted(cut: Callable[[int], str], limit: int) -> str:
    """Making a text safe to show can lengthen it, and the limit is on what is shown."""
    tokens = limit
    while (shown := text.tokens(text.inert(kept := cut(tokens)))) > limit:
        tokens = tokens * limit // shown
    return kept


def pick(offered: Iterable[Item]) -> list[Item]:
    """As many of the first items as fit, and at least one, in the order of display."""
    picked: list[Item] = []
    room = REPLY_TOKENS - _LAST_LINE_TOKENS
    for item in offered:
        room -= text.tokens(item["text"]) + 1
        if picked and room < 0:
            break
        picked.append(item)
    return sorted(picked, key=_rank)


def _rank(item: Item) -> int:
    kind = item["kind"]
    failure = kind in _FAILURES or (kind == "result" and item["data"]["status"] != "completed")
    return [kind == "approval", kind == "question", failure, kind == "result", True].index(True)
