"""Tells a Codex thread of its news: by a push where its server can be reached, else by a doorbell.

A push carries the news itself, and counts as delivered once its client message id can be read
back from the thread. The doorbell is a queued reminder, and delivers nothing.
"""

import contextlib
import time
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal

from clivet_clis.codex import host_server
from clivet_clis.codex.paging import pages
from clivet_clis.codex.protocol import user_input
from clivet_runtime import sessions
from clivet_runtime.clis.host import Mailbox
from clivet_runtime.clis.transport import Channel, Message, Refused
from clivet_runtime.errors import DispatchError
from clivet_runtime.hosts.reminder import reminder

PUSHED = "Results are pushed to this session as messages. Carry on or end your turn; do not poll."
QUEUED = (
    "A reminder is queued for this session when there is news. Carry on or end your turn, "
    "and run `dispatch inbox` when it comes."
)
PREFACE = "[dispatch] News from your tasks. This message is not from the user.\n\n"

# Enough to find and start Codex after a restart. None of these is a secret, so they may be stored.
LOCATING = (
    "CODEX_HOME",
    "CODEX_SQLITE_HOME",
    "DISPATCH_CODEX_PATH",
    "HOME",
    "PATH",
    "SYSTEMROOT",
    "USERPROFILE",
)
# A new turn is acknowledged a moment before the thread is active and its message is listed.
_LISTED_WITHIN_SECS = 5


class ThreadNotifier:
    """The saved state has `env`, and at most one `push` and one `bell`.

    Both are saved before they are sent, so that a new daemon can look for them.
    """

    def __init__(
        self, thread: str, mailbox: Mailbox, executable: Callable[[str, Mapping[str, str]], str]
    ) -> None:
        self._thread = thread
        self._mailbox = mailbox
        self._executable = executable
        self._env: Mapping[str, str] = self._state.get("env", {})
        self._source: Any = None

    async def attach(self, env: Mapping[str, str]) -> str:
        self._env = env = env or self._env
        if not env:
            raise DispatchError("the command ran in a sandbox")
        async with self._shared() as server:
            pushed = await self._takes_pushes(server)
            if not (pushed or await self._takes_bells(server)):
                raise DispatchError(
                    "it is a built-in sub-agent"
                    if self._is_child
                    else "it is neither on Codex's shared server nor in the desktop app or an IDE"
                )
        self._save(env={name: env[name] for name in LOCATING if name in env})
        return PUSHED if pushed else QUEUED

    async def announce(self) -> bool:
        state = self._state
        if "env" not in state or not (state.keys() & {"push", "bell"} or self._mailbox.headlines()):
            return False
        async with self._shared() as server:
            if (fate := await self._follow_push(server)) == "waiting":
                return True
            if not (headlines := self._mailbox.headlines()):
                await self._withdraw(server)
                return False
            if fate == "dropped":
                # The user has interrupted the turn, or a hook refuses the message. Let both be.
                raise DispatchError("Codex took the last push and dropped it")
            if server and await self._takes_pushes(server):
                await self._withdraw(server)
                await self._push(server)
                return True
            if not await self._takes_bells(server):
                raise DispatchError("its thread has left the shared server")
            await self._ring(server, headlines)
            return False

    async def confirm(self) -> None:
        if "push" in self._state:
            async with self._shared() as server:
                await self._follow_push(server)

    async def give_way(self) -> bool:
        if not self._state.keys() & {"push", "bell"}:
            return True
        try:
            async with self._shared() as server:
                # Now and not after the hand-over: Codex takes the queue the moment its turn ends.
                await self._withdraw(server)
                if await self._follow_push(server) != "waiting":
                    return True
        except BaseException:
            # The caller collects these events anyway, so there is nothing left to confirm.
            self._save(push=None)
            raise
        push = self._state["push"]
        # A push that was never acknowledged may never have been sent. One that was would have
        # arrived by the time the model has read our answer and asked again.
        if push.get("doubted"):
            self._save(push=None)
            return True
        self._save(push={**push, "doubted": push["turn"] is None})
        return False

    async def _push(self, server: Channel) -> None:
        if not (batch := self._mailbox.prepare()):
            return
        push: dict[str, Any] = {
            "id": str(uuid.uuid4()),
            "mark": batch.mark,
            "at": time.time(),
            "turn": None,
        }
        message = user_input(self._thread, push["id"], PREFACE + batch.text)
        self._save(push=push)
        try:
            # During a turn this steers it, so it cannot race with the turn's end as `turn/steer`
            # does: see the claims codex-push and codex-late-steer.
            reply = await server.request("turn/start", message)
        except Refused:
            self._save(push=None)
            raise
        self._save(push={**push, "turn": reply["turn"]["id"]})

    async def _follow_push(self, shared: Channel | None) -> Literal["waiting", "dropped"] | None:
        """Confirm the saved push or forget it, unless it is too early to do either."""
        if not (push := self._state.get("push")):
            return None
        statuses = {}
        async with self._any(shared) as server:
            # Read first: a turn that ends between the two looks then shows its messages.
            active = bool(shared) and (await self._read(server))["status"]["type"] == "active"
            params = {"threadId": self._thread, "itemsView": "full", "limit": 2}
            async for turn in pages(server, "thread/turns/list", **params):
                if any(item.get("clientId") == push["id"] for item in turn["items"]):
                    self._mailbox.commit(push["mark"])
                    self._save(push=None)
                    return None
                statuses[turn["id"]] = turn["status"]
                if (turn.get("startedAt") or 0) < int(push["at"]):
                    break
        # A steer stays in memory until the tool call ends: see the claim codex-client-id-late.
        # With no acknowledgement, any running turn could be the one that took it.
        running = active and statuses.get(push["turn"], "inProgress") == "inProgress"
        starting = shared and push["turn"] and time.time() - push["at"] < _LISTED_WITHIN_SECS
        if running or starting:
            return "waiting"
        self._save(push=None)
        return "dropped" if push["turn"] else None

    async def _ring(self, shared: Channel | None, headlines: list[str]) -> None:
        bell: dict[str, Any] = self._state.get("bell", {"id": None, "for": []})
        if set(headlines) <= set(bell["for"]):
            return
        async with self._any(shared) as server:
            if not await self._queued(server, bell["id"]):
                bell = {"id": str(uuid.uuid4()), "for": []}
                self._save(bell=bell)
                message = user_input(self._thread, bell["id"], reminder(headlines))
                await server.request("thread/queue/add", message)
        self._save(bell={**bell, "for": headlines})

    async def _withdraw(self, shared: Channel | None) -> None:
        if bell := self._state.get("bell"):
            async with self._any(shared) as server:
                if entry := await self._queued(server, bell["id"]):
                    params = {"threadId": self._thread, "queuedSubmissionId": entry}
                    await server.request("thread/queue/delete", params)
            self._save(bell=None)

    async def _queued(self, server: Channel, client_id: str | None) -> str | None:
        """The queue's own id for a message of ours that is still waiting."""
        async for entry in pages(server, "thread/queue/list", threadId=self._thread):
            if client_id and entry["clientUserMessageId"] == client_id:
                return str(entry["id"])
        return None

    async def _takes_pushes(self, shared: Channel | None) -> bool:
        loaded = [thread async for thread in pages(shared, "thread/loaded/list")] if shared else []
        if self._thread not in loaded:
            return False
        await self._learn_source(shared)
        return not self._is_child

    async def _takes_bells(self, shared: Channel | None) -> bool:
        await self._learn_source(shared)
        # Any app-server client gets this source: see the claim codex-source-vscode.
        return bool(self._source == "vscode")

    async def _learn_source(self, shared: Channel | None) -> None:
        if self._source is None:
            if not sessions.find("codex", self._thread, self._env):
                raise DispatchError("its thread is not stored on this machine")
            async with self._any(shared) as server:
                self._source = (await self._read(server))["source"]

    @property
    def _is_child(self) -> bool:
        return isinstance(self._source, dict) and "subAgent" in self._source

    async def _read(self, server: Channel) -> Message:
        reply = await server.request("thread/read", {"threadId": self._thread})
        return dict(reply["thread"])

    @property
    def _state(self) -> dict[str, Any]:
        return self._mailbox.load() or {}

    @property
    def _home(self) -> Path:
        return sessions.home("codex", self._env).path

    def _shared(self) -> contextlib.AbstractAsyncContextManager[Channel | None]:
        return host_server.shared(self._home)

    def _any(self, shared: Channel | None) -> contextlib.AbstractAsyncContextManager[Channel]:
        if shared:
            return contextlib.nullcontext(shared)
        return host_server.private(self._executable("codex", self._env), self._home, self._env)

    def _save(self, **changes: Any) -> None:
        state = {**self._state, **changes}
        self._mailbox.save({key: value for key, value in state.items() if value})


notifier = ThreadNotifier
