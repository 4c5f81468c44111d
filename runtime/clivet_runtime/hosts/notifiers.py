"""The daemon's one entry point to host notification."""

from collections.abc import Callable, Iterable, Mapping

from clivet_runtime.hosts.notifier import Mailbox


class Notifiers:
    """Tells each caller how its results will arrive, and announces them where its CLI allows."""

    def __init__(
        self, mailbox: Callable[[str], Mailbox], executable: Callable[[str, Mapping[str, str]], str]
    ) -> None:
        """`executable(agent, env)` finds a CLI as `spawn` would, or raises `DispatchError`."""
        self._mailbox = mailbox
        self._executable = executable

    @property
    def busy(self) -> bool:
        """Whether an announcement is under way, so that the daemon is not idle."""
        return False

    def restore(self, callers: Iterable[str]) -> None:
        """At start-up, carry on for the callers whose mailbox holds saved state."""

    async def receipt(self, caller: str, host: str | None, env: Mapping[str, str]) -> str:
        """Say how results will reach a caller that runs in `host`, and arrange for it."""
        return "Run `dispatch wait`, then `dispatch inbox`."

    def changed(self, caller: str) -> None:
        """The caller's unread news grew or shrank."""

    async def withheld(self, caller: str) -> str | None:
        """Why `inbox` or `result` must hand over nothing now. Call it under the mailbox's lock."""
        return None

    async def close(self) -> None:
        """Stop announcing. Whatever is unconfirmed stays saved."""
