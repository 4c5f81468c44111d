"""The daemon's one entry point to host notification: when to announce, and when to try again."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import NamedTuple, TypeVar

from clivet_runtime import clis
from clivet_runtime.clis.host import Mailbox, Notifier
from clivet_runtime.errors import DispatchError

log = logging.getLogger(__name__)
T = TypeVar("T")

PLAIN = "Run `dispatch wait`, then `dispatch inbox`."
ON_ITS_WAY = (
    "Your news was sent to this session as a message, which you get when this command ends. "
    "If it does not come, run `dispatch inbox` again."
)


class Pace(NamedTuple):
    """Seconds."""

    merge: float = 1
    first_retry: float = 30
    last_retry: float = 600
    # A caller is waiting for `spawn` or `inbox` meanwhile, so a silent host must not hold it long.
    limit: float = 10


class Notifiers:
    """Tells each caller how its results will arrive, and announces them where its CLI allows."""

    def __init__(
        self,
        mailbox: Callable[[str], Mailbox],
        executable: Callable[[str, Mapping[str, str]], str],
        pace: Pace = Pace(),  # noqa: B008 - immutable
    ) -> None:
        """`executable(agent, env)` finds a CLI as `spawn` would, or raises `DispatchError`."""
        self._mailbox = mailbox
        self._executable = executable
        self._pace = pace
        self._notifiers: dict[str, Notifier] = {}
        self._jobs: dict[str, tuple[asyncio.Task[None], asyncio.Event]] = {}
        self._backing_off: set[str] = set()

    @property
    def busy(self) -> bool:
        """Whether an announcement is under way, so that the daemon is not idle."""
        return len(self._jobs) > len(self._backing_off)

    def restore(self, callers: Iterable[str]) -> None:
        """At start-up, carry on for the callers whose mailbox holds saved state."""
        for caller in callers:
            if self._notifier(caller) and self._mailbox(caller).headlines():
                self.changed(caller)

    async def receipt(self, caller: str, host: str | None, env: Mapping[str, str]) -> str:
        """Say how results will reach a caller that runs in `host`, and arrange for it."""
        if not (host and clis.exists(host) and (steps := clis.get(host).host)):
            return PLAIN
        by_itself = steps.receipt(caller)
        if not (notifier := self._notifier(caller)):
            return by_itself
        try:
            async with self._mailbox(caller).lock:
                return await self._within_limit(notifier.attach(env))
        except DispatchError as reason:
            return f"{by_itself} The reason: {reason}."

    def changed(self, caller: str) -> None:
        """The caller's unread news grew or shrank."""
        if caller in self._jobs:
            self._jobs[caller][1].set()
        elif notifier := self._notifiers.get(caller):
            again = asyncio.Event()
            self._jobs[caller] = asyncio.create_task(self._serve(caller, notifier, again)), again

    async def withheld(self, caller: str) -> str | None:
        """Why `inbox` or `result` must hand over nothing now. Call it under the mailbox's lock."""
        if notifier := self._notifiers.get(caller):
            # What the caller leaves in its inbox has to be announced afresh.
            self.changed(caller)
            try:
                if not await self._within_limit(notifier.give_way()):
                    return ON_ITS_WAY
            except DispatchError as error:
                log.warning("%s collects without word from its session: %s", caller, error)
        return None

    async def settle(self, caller: str) -> None:
        """Confirm a push now, because the caller may already be acting on it."""
        if notifier := self._notifiers.get(caller):
            async with self._mailbox(caller).lock:
                with contextlib.suppress(DispatchError):
                    await self._within_limit(notifier.confirm())

    async def close(self) -> None:
        """Stop announcing. Whatever is unconfirmed stays saved."""
        self._notifiers.clear()
        jobs = [job for job, _ in self._jobs.values()]
        for job in jobs:
            job.cancel()
        await asyncio.gather(*jobs, return_exceptions=True)

    def _notifier(self, caller: str) -> Notifier | None:
        # A task's session belongs to its driver, so only a main session is written to.
        agent, _, session = caller.partition(":")
        if caller not in self._notifiers and session and clis.exists(agent):
            made = clis.get(agent).notifier(session, self._mailbox(caller), self._executable)
            self._notifiers |= {caller: made} if made else {}
        return self._notifiers.get(caller)

    async def _serve(self, caller: str, notifier: Notifier, again: asyncio.Event) -> None:
        retry = self._pace.first_retry
        again.set()
        try:
            while again.is_set():
                await asyncio.sleep(self._pace.merge)
                again.clear()
                try:
                    async with self._mailbox(caller).lock:
                        if await self._within_limit(notifier.announce()):
                            again.set()
                        else:
                            retry = self._pace.first_retry
                except DispatchError as error:
                    log.warning("cannot notify %s, next try in %g s: %s", caller, retry, error)
                    await self._back_off(caller, again, retry)
                    retry = min(retry * 2, self._pace.last_retry)
        finally:
            del self._jobs[caller]

    async def _back_off(self, caller: str, again: asyncio.Event, seconds: float) -> None:
        self._backing_off.add(caller)
        try:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(again.wait(), seconds)
            again.set()
        finally:
            self._backing_off.discard(caller)

    async def _within_limit(self, step: Awaitable[T]) -> T:
        try:
            return await asyncio.wait_for(step, self._pace.limit)
        except TimeoutError:
            raise DispatchError(f"its server gave no answer in {self._pace.limit:g} s") from None
        except DispatchError:
            raise
        except Exception as error:
            # Such as an answer in a new form. Whatever it is, it must only delay a result.
            raise DispatchError(f"the attempt failed with {error!r}") from error
