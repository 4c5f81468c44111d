"""Users' regular expressions, which get a bounded time and size."""

import functools
import math
import re

lazy import regex

from clivet.errors import ClivetError

MAX_SECS = 2
"""Of processor time, for one search."""
MAX_REPEATS = 100_000

_REPEAT = re.compile(r"(\)?)\{(\d+)(?:,\d*)?\}")


def check(pattern: str) -> None:
    """Raise ValueError unless `search` can take it."""
    try:
        re.compile(pattern)
        # The engine spells out each counted repeat, so nested ones multiply.
        counts = [(bool(group), int(least) or 1) for group, least in _REPEAT.findall(pattern)]
        single = max((count for group, count in counts if not group), default=1)
        if single * math.prod(count for group, count in counts if group) > MAX_REPEATS:
            raise ValueError(f"its counted repeats come to more than {MAX_REPEATS:,}")
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"not a regular expression: {error}") from None


def search(pattern: str, text: str) -> regex.Match[str] | None:
    """Like `re.search`, which cannot be interrupted."""
    try:
        return _compiled(pattern).search(text, timeout=MAX_SECS, concurrent=True)
    except TimeoutError, MemoryError:
        raise ClivetError(
            f"the pattern /{pattern}/ ran for over {MAX_SECS} s on {len(text):,} characters;"
            " a repeat inside a repeat is the usual cause"
        ) from None


@functools.lru_cache(maxsize=256)
def _compiled(pattern: str) -> regex.Pattern[str]:
    try:
        return regex.compile(pattern)
    except regex.error as error:
        raise ClivetError(f"/{pattern}/ is not a regular expression: {error}") from None
