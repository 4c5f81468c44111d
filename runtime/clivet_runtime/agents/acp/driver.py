"""Drives an agent by the standard protocol alone. A CLI's own driver extends it."""

import asyncio
import contextlib
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from clivet_runtime.agents import prompts
from clivet_runtime.agents.acp import protocol, stream
from clivet_runtime.agents.acp.client import AcpClient
from clivet_runtime.agents.base import check_choice
from clivet_runtime.agents.turns import READ_ONLY, in_full
from clivet_runtime.clis.attachments import Attachment
from clivet_runtime.clis.driver import Catalogue, Launch
from clivet_runtime.clis.signals import Blocked, MessageRead, SessionOpened, Signal, TurnStatus
from clivet_runtime.clis.transport import AgentError, Channel, Closed, Message, Refused

_CANCEL_AGAIN_SECS = 0.25
_OUTPUT = ("agent_message_chunk", "agent_thought_chunk", "tool_call", "plan")
_ENDS: dict[str, TurnStatus] = {"end_turn": "completed", "cancelled": "aborted"}


class Prompt(NamedTuple):
    message: str | None
    """None for dispatch's own words."""
    text: str
    images: Sequence[Attachment] = ()


class AcpDriver(AcpClient):
    """A turn lasts from a prompt to its reply. The protocol has no steering."""

    steers = False

    def __init__(self, launch: Launch, emit: Callable[[Signal], None]) -> None:
        super().__init__(launch, emit)
        self.session = ""
        self.stream = stream.Stream(self.turns, self.active)
        self.abilities: Message = {}
        self.introduction = "" if launch.session else self.instructions
        """The protocol has no system prompt, so this goes with the first message."""
        self.unread: list[str | None] = []
        """The messages that the agent's next output shows it to have read."""
        self._replies: set[asyncio.Future[Message]] = set()
        self._queue: deque[Prompt] = deque()

    async def models(self, channel: Channel) -> Catalogue:
        """Only a session tells them."""
        await self.greet(channel)
        return self.offer(await self.open_session("session/new"))

    async def open(self, channel: Channel) -> None:
        self.abilities = (await self.greet(channel)).get("agentCapabilities") or {}
        launch, can = self.launch, self.abilities.get("sessionCapabilities") or {}
        if launch.session:
            if "resume" not in can and not self.abilities.get("loadSession"):
                raise AgentError("it cannot reopen a session, so spawn a new task")
            method = "session/resume" if "resume" in can else "session/load"
            opened = await self.open_session(method, sessionId=launch.session)
        elif launch.fork:
            if "fork" not in can:
                raise AgentError("it cannot fork a session")
            opened = await self.open_session("session/fork", sessionId=launch.fork)
            self.introduction = ""  # `submit` adds it.
        else:
            opened = await self.open_session("session/new")
        self.session = launch.session or opened["sessionId"]
        offer = self.offer(await self.configure(opened))
        self.emit(SessionOpened(self.session))
        self.turns.choose(offer.default_model, offer.default_effort)

    async def configure(self, opened: Message) -> Message:
        """Choose the model and the effort. Returns the session's options as they then are."""
        model, effort = self.launch.model, self.launch.effort
        check_choice(offer := self.offer(opened), model, None)
        if model and (values := self.choices(opened, "model")):
            names = next(n for m in offer.models if model in (n := (m.id, *m.aliases)))
            opened = await self.choose(opened, "model", next(n for n in names if n in values))
        elif model:
            choice = {"sessionId": self.session, "modelId": model}
            await self.channel.request("session/set_model", choice)
            opened = opened | {"models": opened["models"] | {"currentModelId": model}}
        if effort:
            check_choice(self.offer(opened), model, effort)
            opened = await self.choose(opened, "thought_level", effort)
        return opened

    def offer(self, opened: Message) -> Catalogue:
        return protocol.catalogue(opened)

    @staticmethod
    def choices(opened: Message, category: str) -> tuple[str, ...]:
        return protocol.values(protocol.setting(opened, category))

    @staticmethod
    def current(opened: Message, category: str) -> str:
        return str(protocol.setting(opened, category).get("currentValue", ""))

    async def choose(self, opened: Message, category: str, value: str) -> Message:
        setting = protocol.setting(opened, category)
        if value not in protocol.values(setting):
            raise AgentError(f"it offers no {category.replace('_', ' ')} {value!r}")
        choice = {"sessionId": self.session, "configId": setting["id"], "value": value}
        return opened | await self.channel.request("session/set_config_option", choice)

    async def deliver(self, message: str, text: str, media: Sequence[Attachment] = ()) -> bool:
        if media and not (self.abilities.get("promptCapabilities") or {}).get("image"):
            raise Refused("session/prompt", "it takes no images")
        if self.introduction:
            text, self.introduction = prompts.opening(self.introduction, text), ""
        return await self.tell(Prompt(message, text, media))

    async def tell(self, prompt: Prompt) -> bool:
        """True if it joins the running turn."""
        if self.turns.running:
            self._queue.append(prompt)
        else:
            self.unread.append(prompt.message)
            self.send(prompt)
        return False

    def send(self, prompt: Prompt) -> asyncio.Future[Message]:
        """The turn ends once every prompt in it has its reply."""
        self.turns.start()
        content = protocol.content(prompt.text, prompt.images)
        reply = self.channel.request(
            "session/prompt", {"sessionId": self.session, "prompt": content}
        )
        self._replies.add(reply)
        reply.add_done_callback(self._replied)
        return reply

    async def halt(self) -> None:
        self._queue.clear()
        while self._replies:
            # An agent that has not yet begun the turn finds nothing to cancel.
            self.cancel(self.session)
            for call in list(self.stream.calls):
                self.turns.decide(call, False, "")
            await asyncio.wait(self._replies, timeout=_CANCEL_AGAIN_SECS)

    def receive(self, message: Message) -> None:
        kind, params = protocol.kind_of(message), message.get("params") or {}
        if "id" in message and kind == "session/request_permission":
            self._mark_read()
            self._ask(message["id"], params)
        elif "id" in message:
            self.decline(message["id"], kind)
        elif not self.turns.running:
            pass  # A session that is loaded replays its history.
        elif params.get("sessionId", self.session) != self.session:
            self.active()
        else:
            if kind in _OUTPUT:
                self._mark_read()
            self.stream.feed(kind, params.get("update", {}))

    def ruling(self, call: Message) -> bool | str | None:
        """What the tier says of a call: True allows it, a text refuses it, and None asks."""
        return READ_ONLY if self.turns.read_only else self.launch.tier == "full" or None

    def spend(self, reply: Message) -> None:
        """Report what the turn has cost."""
        if spent := stream.usage(reply):
            self.emit(spent)

    def _mark_read(self) -> None:
        for message in filter(None, self.unread):
            self.emit(MessageRead(message))
        self.unread.clear()

    def _replied(self, reply: asyncio.Future[Message]) -> None:
        self._replies.discard(reply)
        error = reply.exception()
        if self._replies or isinstance(error, Closed):
            return
        result = {} if error else reply.result()
        reason = error.reason if isinstance(error, Refused) else str(result.get("stopReason"))
        status = _ENDS.get(reason, "failed")
        if status != "aborted":
            self._mark_read()
        self.unread.clear()
        self.stream.flush()
        for call in self.stream.calls:
            self.turns.withdraw(call)
        self.stream.calls.clear()
        self.spend(result)
        self.turns.end(status, reason if status == "failed" else None)
        if self._queue and not self.stopping:
            prompt = self._queue.popleft()
            self.unread.append(prompt.message)
            self.send(prompt)
        self.settle()

    def _ask(self, key: Any, request: Message) -> None:
        asked = {name: value for name, value in request["toolCall"].items() if value}
        id = asked["toolCallId"]
        call = self.stream.calls.get(id, {}) | asked
        self.stream.note_call(call | {"status": "in_progress"}, new=True)
        name, arguments = self.stream.calls[id]["name"], call.get("rawInput")
        facts = {"directory": str(self.launch.cwd), "title": call.get("title")}
        if not isinstance(arguments, dict):
            arguments = {"input": arguments or call.get("content") or call.get("locations")}
        detail = in_full(facts, arguments)

        async def deny(reason: str) -> None:
            # A rejection has no place for a reason.
            with contextlib.suppress(Refused):
                await self.tell(Prompt(None, prompts.for_denial(stream.detail(call), reason)))
            self.channel.reply(key, protocol.decision(request, False))

        def answer(allow: bool, reason: str) -> None:
            if reason and not (allow or self.stopping):
                self.errand(deny(reason))
            else:
                self.channel.reply(key, protocol.decision(request, allow))

        ruling = self.ruling(call)
        if isinstance(ruling, str):
            self.stream.refusals[id] = ruling
            answer(False, "")
        elif self.stopping:
            answer(False, "")
        elif protocol.option(request, True) is None:
            self.emit(Blocked(name, detail, "The agent offered no way to approve this just once."))
            answer(False, "")
        elif ruling:
            answer(True, "")
        else:
            self.turns.ask(id, name, detail, answer)
