"""Counts tokens from each response, and makes up the rest from each turn's bill. No I/O.

Only the bill has the cost, side requests and all of a sub-agent's responses.
"""

from collections import Counter
from collections.abc import Callable

from clivet_runtime.clis.signals import Signal, Usage
from clivet_runtime.clis.transport import Message

_FIELDS = {
    "input_tokens": "inputTokens",
    "output_tokens": "outputTokens",
    "cache_read_input_tokens": "cacheReadInputTokens",
    "cache_creation_input_tokens": "cacheCreationInputTokens",
}


class Meter:
    def __init__(self, emit: Callable[[Signal], None], resumed: bool) -> None:
        self._emit = emit
        self._responses: dict[str, Counter[str]] = {}
        self._seen: Counter[str] = Counter()
        self._billed: Counter[str] = Counter()
        self._reported: Counter[str] = Counter()
        # A resumed session's totals begin with what it spent before.
        self._totals: Message | None = None if resumed else {}

    def response(self, key: str, usage: Message | None) -> None:
        """A response states its usage several times, each time for all of it so far."""
        before = self._responses.get(key, Counter())
        stated = Counter({name: (usage or {}).get(name) or 0 for name in _FIELDS})
        self._responses[key] = before | stated
        self._seen += stated - before
        self._report(None)

    def bill(self, result: Message) -> None:
        before, self._totals = self._totals, result.get("modelUsage") or {}
        if (models := result.get("model_usage_since_last_result")) is not None:
            before = {}
        elif before is None:
            self._billed |= self._seen
            return
        else:
            models = self._totals
        self._billed += _tokens(models) - _tokens(before)
        self._report(max(0.0, _cost(models) - _cost(before)) or None)

    def _report(self, cost: float | None) -> None:
        new = (self._seen | self._billed) - self._reported
        self._reported += new
        if new or cost:
            output = new["output_tokens"]
            self._emit(Usage(new.total() - output, output, new["cache_read_input_tokens"], cost))


def _tokens(models: Message) -> Counter[str]:
    return Counter(
        {ours: sum(m.get(its, 0) for m in models.values()) for ours, its in _FIELDS.items()}
    )


def _cost(models: Message) -> float:
    return float(sum(model.get("costUSD", 0) for model in models.values()))
