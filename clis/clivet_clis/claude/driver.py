"""Drives Claude Code in print mode, with stream-json both ways."""

import contextlib
import uuid
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from clivet_clis.claude import protocol, tiers, trust
from clivet_clis.claude.flags import FLAGS
from clivet_clis.claude.models import catalogue
from clivet_clis.claude.stream import Stream
from clivet_runtime.agents import checkout
from clivet_runtime.agents.base import BaseDriver, check_choice
from clivet_runtime.agents.turns import in_full
from clivet_runtime.clis.attachments import Attachment
from clivet_runtime.clis.driver import Catalogue, Launch
from clivet_runtime.clis.signals import Signal
from clivet_runtime.clis.transport import Channel, Message, Refused


class ClaudeDriver(BaseDriver):
    envelope = protocol.Control()
    name = "claude"
    project_files = trust.PROJECT_FILES
    is_trusted = staticmethod(trust.is_trusted)
    flags = FLAGS
    takes_pdf = True
    limits = tiers.LIMITS
    resume_arguments = ("--resume",)

    def __init__(self, launch: Launch, emit: Callable[[Signal], None]) -> None:
        super().__init__(launch, emit)
        self._session = launch.session or str(uuid.uuid4())
        resumed = bool(launch.session or launch.fork)
        self._stream = Stream(
            self.turns, self._session, tiers.MODES[launch.tier], self.active, resumed
        )
        self._wary = bool(self.untrusted_files(launch))

    @classmethod
    def untrusted_files(cls, launch: Launch) -> list[str]:
        found = [] if launch.tier == "full" else super().untrusted_files(launch)
        # One switch governs them all.
        return found and found + checkout.settings_in(launch.cwd, launch.env, ["CLAUDE.md"])

    @property
    def _answers_by_tool(self) -> bool:
        """A tool's arguments can only be an object."""
        return (self.launch.schema or {}).get("type") == "object"

    @property
    def instructions(self) -> str:
        return self.launch.instructions if self._answers_by_tool else super().instructions

    def command(self) -> list[str]:
        launch = self.launch
        # A resume restores neither the effort nor the mode (claude-resume-forgets).
        options = {
            "--resume": launch.session or launch.fork,
            "--session-id": None if launch.session else self._session,
            "--model": launch.model,
            "--effort": launch.effort,
            "--setting-sources": "user" if self._wary else None,
        }
        return [
            launch.executable,
            *protocol.ARGUMENTS,
            "--include-partial-messages",  # Or a long answer would look like a stall.
            *tiers.arguments(launch.tier),
            *(f"{name}={value}" for name, value in options.items() if value),
            *(["--fork-session"] if self.forking else []),
            *launch.flags,
        ]

    def environment(self) -> dict[str, str]:
        ours = {"CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS": "1"}
        return tiers.environment(self.launch.tier, super().environment()) | ours

    def own_paths(self) -> list[Path]:
        scratch = self.launch.env.get("CLAUDE_CODE_TMPDIR")
        return [*super().own_paths(), *([Path(scratch)] if scratch else [])]

    async def models(self, channel: Channel) -> Catalogue:
        self.listen(channel)
        setup: Message = {"hooks": tiers.GATE} if self.turns.read_only else {}
        if self.instructions:
            setup["appendSystemPrompt"] = self.instructions
        if self._answers_by_tool:
            setup["jsonSchema"] = self.launch.schema
        greeting = channel.request("initialize", setup)
        settings = channel.request("get_settings", {}, private=True)  # They can hold keys.
        configured = self.launch.env.get("ANTHROPIC_MODEL")
        return catalogue(await greeting, await settings, configured, self.launch.model)

    async def open(self, channel: Channel) -> None:
        offer = await self.models(channel)
        names = {name for model in offer.models for name in (model.id, *model.aliases)}
        model = self.launch.model
        if model and model not in names:
            model = model.removesuffix("[1m]")  # A longer context for the same model.
        check_choice(offer, model, self.launch.effort)
        if self.turns.read_only:
            with contextlib.suppress(Refused):  # A version that has no such listing.
                tiers.check_gate(await channel.request("get_hooks_listing", {}, private=True))
        self.turns.choose(offer.default_model, offer.default_effort)
        if self._wary:
            self.turns.notice("the folder is not trusted, so its own settings are left out")

    async def deliver(self, message: str, text: str, media: Sequence[Attachment] = ()) -> bool:
        # Claude Code skips a uuid that it has seen, so a repeated message needs a new one.
        key = str(uuid.uuid4())
        joins = self.turns.running
        self._stream.expect(key, message)
        self.channel.send(protocol.user_message(key, text, media))
        await self.channel.until(
            lambda: key in self._stream.accepted and (self.turns.running or not self._stream.queued)
        )
        self._stream.accepted.discard(key)
        return joins

    async def halt(self) -> None:
        while self.turns.running or self._stream.queued or self.turns.may_wake:
            self.turns.may_wake = False
            await self._interrupt()
            await self.channel.until(lambda: not self.turns.running)
        for task in list(self.turns.work):  # (interrupt-spares-background)
            with contextlib.suppress(Refused):  # It has just ended by itself.
                await self.channel.request("stop_task", {"task_id": task})
        await self.channel.until(lambda: not self.turns.running)

    def _interrupt(self) -> Awaitable[Message]:
        # Without the flag, waiting input starts a new turn (claude-interrupt-keeps-queue).
        return self.channel.request("interrupt", {"cancel_queued": True})

    def receive(self, message: Message) -> None:
        match message:
            case {"type": "control_request", "request_id": key, "request": request}:
                self._serve(key, request)
            case {"type": "control_cancel_request", "request_id": key}:
                self.turns.withdraw(key)
            case _:
                was_running = self.turns.running
                self._stream.feed(message)
                if self.stopping and self.turns.running and not was_running:
                    self._interrupt()

    def _serve(self, key: str, request: Message) -> None:
        if request["subtype"] == "can_use_tool":
            self._ask(key, request)
        elif request["subtype"] == "hook_callback":
            self.errand(self._gate(key, request["input"]))
        else:
            self.turns.unknown(f"control_request/{request['subtype']}")
            self.channel.refuse(key, "Nobody is here to answer this.")

    def _ask(self, key: str, request: Message) -> None:
        def answer(allow: bool, reason: str) -> None:
            if allow:
                self.channel.reply(key, {"behavior": "allow", "updatedInput": request["input"]})
            else:
                self.channel.reply(key, {"behavior": "deny", "message": reason or "Denied."})

        context = {
            "directory": str(self.launch.cwd),
            "asked because": request.get("decision_reason"),
        }
        self.turns.ask(key, request["tool_name"], in_full(context, request["input"]), answer)

    async def _gate(self, key: str, call: Message) -> None:
        tool, arguments = call["tool_name"], call["tool_input"]
        servers: Message = {}
        if tool.startswith("mcp__"):
            with contextlib.suppress(Refused):  # Without its marks, the tool is refused.
                servers = await self.channel.request("mcp_status", {}, private=True)
        if reason := tiers.refusal(tool, arguments, servers):
            self._stream.refused(call["tool_use_id"], reason)
        self.channel.reply(key, tiers.verdict(tool, reason))
