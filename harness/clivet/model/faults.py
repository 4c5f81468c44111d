"""Which of an endpoint's faults stand, because the CLI did not get past them."""

import time
from dataclasses import dataclass, field

from clivet.errors import ClivetError
from clivet.model.request import Request

LONG_SILENCE_SECS = 60


class Rejection(ClivetError):
    """The endpoint works, and refuses what this version of the CLI sends."""

    def __init__(self, message: str, field: str) -> None:
        super().__init__(message)
        self.field = field


@dataclass
class Attempt:
    """The latest try at one request."""

    request: Request
    fault: ClivetError | None = None
    status: int | None = None
    waiting_since: float | None = field(default_factory=time.monotonic)
    """When the endpoint was last heard from, until its response has ended."""

    @property
    def standing(self) -> ClivetError | None:
        since = self.waiting_since
        if not self.fault and since and time.monotonic() - since > LONG_SILENCE_SECS:
            return ClivetError(f"{self.request.cli}'s endpoint went silent")
        return self.fault


class Attempts:
    def __init__(self) -> None:
        self._latest: dict[object, Attempt] = {}

    def begin(self, request: Request) -> Attempt:
        """A retry keeps the fault before it until the endpoint answers.

        It can hold more of the model's reply than the first try did, but no new prompt.
        """
        prompts = tuple(text for role, text in request.entries if role == "user")
        key = (request.cli, request.session, request.kind, prompts)
        before = self._latest.get(key, Attempt(request))
        self._latest[key] = Attempt(request, before.fault, before.status)
        return self._latest[key]

    @property
    def faults(self) -> list[ClivetError]:
        """A CLI does without a title or a suggestion, so their faults do not count."""
        attempts = [a for a in [*self._latest.values()] if a.request.kind not in ("title", "side")]
        return [fault for attempt in attempts if (fault := attempt.standing)]
