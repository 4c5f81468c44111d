"""Each caller's news, in the form that host notification needs."""

import asyncio
from collections.abc import Mapping
from typing import Any

from clivet_runtime.clis.host import Batch
from clivet_runtime.daemon.core import Core


class Mailbox:
    def __init__(self, core: Core, caller: str) -> None:
        self.lock = asyncio.Lock()
        self._core = core
        self._caller = caller

    def headlines(self) -> list[str]:
        return [news["line"] for news in self._core.delivery.news(self._caller)]

    def prepare(self) -> Batch | None:
        offer = self._core.delivery.offer(self._caller)
        return Batch(offer.text, offer.seqs) if offer.items else None

    def commit(self, mark: Any) -> None:
        self._core.delivery.commit(self._caller, mark, "push")

    def load(self) -> dict[str, Any] | None:
        return self._core.store.notifier_state(self._caller)

    def save(self, state: Mapping[str, Any] | None) -> None:
        self._core.store.set_notifier_state(self._caller, state)


class Mailboxes:
    """A caller has one mailbox, and so one lock."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._open: dict[str, Mailbox] = {}

    def of(self, caller: str) -> Mailbox:
        return self._open.setdefault(caller, Mailbox(self._core, caller))
