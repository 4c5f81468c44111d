"""Live mode: the lab's server passes requests on to the vendor, and adds the key on the way.

The key therefore never enters a lab, and tokens and refusals are read off the wire.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from clivet.errors import NotRun
from clivet.model.dialect import Dialect
from clivet.model.wire import Wire

DEFAULT_TOKEN_BUDGET = 2_000_000


@dataclass
class Live:
    """The keys and the token budget that the labs of one live run share."""

    environ: Mapping[str, str] = field(repr=False)
    dialects: Mapping[str, Dialect] = field(repr=False)
    budget: int = DEFAULT_TOKEN_BUDGET
    used: int = 0

    def require(self, cli: str) -> None:
        """Raise `NotRun` unless a cell of this CLI can start."""
        if not self.key(cli):
            raise NotRun(f"{self.dialects[cli].key_variable} is not set")
        if self.spent:
            raise NotRun(self.spent)

    @property
    def spent(self) -> str | None:
        """Why no further request may go out, once that is so."""
        return f"the budget of {self.budget} tokens is spent" if self.used >= self.budget else None

    def key(self, cli: str) -> str:
        return self.environ.get(self.dialects[cli].key_variable, "").strip()

    def custom_endpoint(self, cli: str) -> str | None:
        return self.environ.get(f"CLIVET_ENDPOINT_{cli.upper()}", "").rstrip("/") or None

    def endpoint(self, cli: str) -> str:
        return self.custom_endpoint(cli) or self.dialects[cli].vendor_url

    def scrub(self, text: str) -> str:
        """Remove the keys, which a vendor can quote in a refusal."""
        for key in filter(None, map(self.key, self.dialects)):
            text = text.replace(key, "[key]")
        return text


def tokens_used(wire: Wire, response: bytes) -> int:
    """What a response, streamed or whole, says it cost."""
    lines = [line[5:] for line in response.splitlines() if line.startswith(b"data:")]
    counts = [0]
    for line in lines or [response]:
        try:
            message = json.loads(line)
        except ValueError:  # An end marker, or a stream that was cut short.
            continue
        if isinstance(message, dict):
            counts.append(wire.tokens(message) or 0)
    return max(counts)
