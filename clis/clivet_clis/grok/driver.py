"""Drives Grok over the Agent Client Protocol."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from typing import Any
lazy import uuid

from clivet_clis.grok import models, protocol, tiers, trust
from clivet_clis.grok.flags import FLAGS
from clivet_clis.grok.receipts import Receipts, awaits_answer
from clivet_clis.grok.stream import Stream, tool_of
from clivet_runtime.agents.acp.client import AcpClient
from clivet_runtime.agents.acp.protocol import content, decision, kind_of, option
from clivet_runtime.agents.base import MCP_SECS, check_choice
from clivet_runtime.agents.turns import in_full
from clivet_runtime.clis.attachments import Attachment
from clivet_runtime.clis.driver import Catalogue, Launch
from clivet_runtime.clis.signals import Blocked, MessageRead, SessionOpened, Signal
from clivet_runtime.clis.transport import AgentError, Channel, Message, Refused
lazy from clivet_runtime import sessions
lazy from clivet_runtime.sessions.follow import Cursor


class GrokDriver(AcpClient):
    name = "grok"
    project_files = trust.PROJECT_FILES
    is_trusted = staticmethod(trust.is_trusted)
    flags = FLAGS
    limits = tiers.LIMITS
    resume_arguments = ("--resume",)

    def __init__(self, launch: Launch, emit: Callable[[Signal], None]) -> None:
        super().__init__(launch, emit)
        self._stream = Stream(self.turns, self.active)
        self._receipts = Receipts()
        self._log: Cursor | None = None
        self._texts: dict[str, str] = {}
        self._gated: set[str] = set()

    def command(self) -> list[str]:
        return [self.launch.executable, "agent", "--no-leader", *self.launch.flags, "stdio"]

    async def models(self, channel: Channel) -> Catalogue:
        await self.greet(channel)
        return models.catalogue((await channel.request("_x.ai/models/list", {}))["result"])

    async def open(self, channel: Channel) -> None:
        launch = self.launch
        greeting = await self.greet(channel)
        session = await self._fork(launch.fork) if launch.fork and self.forking else launch.session
        meta = tiers.session_meta(launch.tier, resuming=bool(session))
        if session:
            meta["noReplay"] = True
            opened = await self.open_session("session/load", sessionId=session, _meta=meta)
        else:
            # Choose the model here: a later switch erases the rules (grok-switch-drops-rules).
            chosen = {
                "modelId": launch.model,
                "reasoningEffort": launch.effort,
                "rules": self.instructions,
            }
            meta |= {name: value for name, value in chosen.items() if value}
            opened = await self.open_session("session/new", _meta=meta)
        offer = models.catalogue(opened["models"])
        check_choice(offer, launch.model, launch.effort)  # (bad-choice-replaced)
        if self.turns.read_only:
            tiers.check_read_only(greeting, models.current(opened["models"]))
        self._stream.session = session or opened["sessionId"]
        if session:
            self._follow_log(from_start=False)
        self.emit(SessionOpened(self._stream.session))
        self.turns.choose(offer.default_model, offer.default_effort)
        if self.forking and launch.effort:
            choice = {"modelId": offer.default_model, "_meta": {"reasoningEffort": launch.effort}}
            await channel.request("session/set_model", choice | {"sessionId": session})
            self.turns.choose(offer.default_model, launch.effort)
        if not self.turns.read_only:
            await self._await_mcp()

    async def deliver(self, message: str, text: str, media: Sequence[Attachment] = ()) -> bool:
        stream = self._stream
        if self.turns.running:
            await self._interject(message, text, media)
            return True
        key = str(uuid.uuid4())
        stream.prompts[key], self._texts[key] = message, text
        self._receipts.expect(None, text)
        self.turns.expect(key)
        meta: Message = {"promptId": key, "verbatim": len(text.encode()) > protocol.WHOLE_BYTES}
        meta["mode"] = "agent"  # Or a session that was left in plan mode would refuse every edit.
        if (self.launch.schema or {}).get("type") == "object":
            meta["outputSchema"] = self.launch.schema
        prompt = protocol.prompt(stream.session, text, meta, media)
        reply = self.channel.request("session/prompt", prompt)
        await self.channel.until(
            lambda: reply.done() or (key in stream.accepted and self.turns.running)
        )
        if key not in stream.accepted:
            del stream.prompts[key]
            self.turns.due.discard(key)
            await reply
        stream.accepted.discard(key)
        return False

    async def halt(self) -> None:
        session = {"sessionId": self._stream.session}
        await self.channel.until(lambda: self.turns.running or not self._stream.prompts)
        if self.turns.running:
            self.cancel(self._stream.session)
            await self.channel.until(lambda: not self.turns.running)
        # Only this ends background commands (interrupt-spares-background), and flushes the log.
        with contextlib.suppress(Refused):
            await self.channel.request("session/close", session)
        if self._receipts.awaited:
            self._check_receipts()

    def receive(self, message: Message) -> None:
        kind, params = kind_of(message), message.get("params") or {}
        if "id" in message:
            self._serve(message["id"], kind, params)
            return
        if self._receipts.awaited and kind in ("response_completed", "turn_completed"):
            self._check_receipts()
        if kind == "turn_completed":
            self._check_prompt(params["update"], params.get("_meta", {}))
        was_running = self.turns.running
        self._stream.feed(kind, params)
        if was_running and not self.turns.running:
            # An interjection that missed its turn opens another (grok-idle-interject).
            self.turns.may_wake |= self._receipts.awaited
        elif self.stopping and self.turns.running and not was_running:
            self.cancel(self._stream.session)

    def give_up(self) -> None:
        self._check_receipts()
        self._receipts.forget()
        self._stream.wakers.clear()
        super().give_up()

    async def _fork(self, source: str) -> str:
        found = sessions.find("grok", source, self.launch.env)
        if not (found and (directory := found.head().header.directory)):
            raise AgentError(f"there is no session {source} to fork")
        places = {"sourceCwd": directory, "newCwd": str(self.launch.cwd)}
        wanted = places | {"sourceSessionId": source, "newModelId": self.launch.model}
        return str((await self.channel.request("_x.ai/session/fork", wanted))["newSessionId"])

    async def _interject(self, message: str, text: str, images: Sequence[Attachment]) -> None:
        self._check_receipts()  # What is in the log already must not pass for this message.
        parts = protocol.interjections(text)
        for number, part in enumerate(parts, 1):
            self._receipts.expect(message if number == len(parts) else None, part)
        session = {"sessionId": self._stream.session}
        requests: list[Message] = [session | {"text": part} for part in parts]
        if images:
            requests[-1]["content"] = content(parts[-1], images)
        await asyncio.gather(*(self.channel.request("_x.ai/interject", r) for r in requests))
        self.turns.may_wake |= not self.turns.running and self._receipts.awaited

    async def _await_mcp(self) -> None:
        """Grok would start the turn without a server that is still loading (slow-mcp-missed)."""
        stream = self._stream
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.channel.until(lambda: stream.mcp_ready), MCP_SECS)
        if stream.has_mcp:
            self.errand(self._report_mcp())

    async def _report_mcp(self) -> None:
        """A server whose program is missing gets no notification, so ask."""
        session = {"sessionId": self._stream.session}
        listed = await self.channel.request("_x.ai/mcp/list", session, private=True)
        for server in listed["result"]["servers"]:
            state = server.get("session") or {}
            if state.get("enabled") and state.get("status") != "ready":
                self.turns.notice(f"the MCP server {server['name']} did not load")

    def _follow_log(self, from_start: bool) -> None:
        if found := sessions.find("grok", self._stream.session, self.launch.env):
            self._log = Cursor(found.path, 0 if from_start else None)

    def _check_prompt(self, end: Message, meta: Message) -> None:
        """A turn that is cancelled as it starts can end before its prompt is in the history."""
        key = end.get("prompt_id", "")
        text = self._texts.pop(key, "")
        if meta.get("cancellationCategory") == "HookDenied":
            self._stream.refuse_prompt(key, (meta.get("cancellationContext") or {}).get("reason"))
        elif key in self._stream.prompts and end["stop_reason"] != "end_turn":
            found = sessions.find("grok", self._stream.session, self.launch.env)
            path = found.path.with_name("chat_history.jsonl") if found else None
            history = Cursor(path, 0) if path else None
            if not (history and awaits_answer(history.records(b'"type"'), text)):
                self._stream.forget_prompt(key)

    def _check_receipts(self) -> None:
        if not self._log:
            self._follow_log(from_start=True)
        records = self._log.records(b"user_message_chunk") if self._log else ()
        for message in self._receipts.confirmed_by(records):
            self.emit(MessageRead(message))

    def _serve(self, key: Any, method: str, params: Message) -> None:
        if method == "session/request_permission":
            self._ask(key, params)
        elif method == "_x.ai/hooks/run":
            self._gate(key, params)
        elif method == "_x.ai/exit_plan_mode":
            # The model chose to plan, and the tier still governs each step of the plan.
            self.channel.reply(key, {"outcome": "approved"})
        else:
            self.decline(key, method)

    def _gate(self, key: Any, params: Message) -> None:
        call = params.get("toolUseId", "")
        if reason := tiers.refusal(self.launch.tier, params):
            self._stream.refusals[call] = reason
        elif self.turns.read_only:
            self._gated.add(call)
        self.channel.reply(key, {"decision": "deny", "reason": reason} if reason else {})

    def _ask(self, key: Any, params: Message) -> None:
        call = params["toolCall"]["toolCallId"]
        name, arguments = tool_of(params["toolCall"])
        detail = in_full({"directory": str(self.launch.cwd)}, arguments)

        def answer(allow: bool, reason: str) -> None:
            # A rejection with no message would end the turn (grok-bare-reject).
            meta = {} if allow else {"followup_message": reason or "The request was denied."}
            self.channel.reply(key, decision(params, allow) | {"_meta": meta})

        if option(params, allow=True) is None:
            reason = "Grok offered no way to approve this just once."
            self.emit(Blocked(name, detail, reason))
            answer(False, reason)
        elif call in self._gated:
            self._gated.remove(call)
            answer(True, "")
        else:
            self.turns.ask(call, name, detail, answer)
