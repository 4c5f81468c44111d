"""Drives Codex through `codex app-server`."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from clivet_clis.codex import approvals, protocol, schemas, tiers, trust
from clivet_clis.codex.flags import FLAGS
from clivet_clis.codex.models import catalogue
from clivet_clis.codex.paging import pages
from clivet_clis.codex.stream import Stream
from clivet_runtime.agents import checkout
from clivet_runtime.agents.base import BaseDriver, check_choice
from clivet_runtime.clis.attachments import Attachment
from clivet_runtime.clis.driver import Catalogue, Launch
from clivet_runtime.clis.signals import MessageRefused, Notice, SessionOpened, Signal
from clivet_runtime.clis.transport import Channel, JsonRpc, Message, Refused
from clivet_runtime.paths import expand
lazy from clivet_runtime.sessions.follow import Cursor

_GO_ON = "Your turn ended before you had answered my last message. Act on it now."


class _Sent(NamedTuple):
    text: str
    media: Sequence[Attachment]
    turn: str
    opened_it: bool


class CodexDriver(BaseDriver):
    envelope = JsonRpc()
    name = "codex"
    project_files = trust.PROJECT_FILES
    is_trusted = staticmethod(trust.is_trusted)
    flags = FLAGS
    limits = tiers.LIMITS
    resume_arguments = ("resume",)
    # Its log is written by then, and a user's MCP server would hold it (codex-mcp-slows-exit).
    exit_secs = 0.15
    # Two that set up the databases at once, as after an upgrade, collide (codex-start-collides).
    collision = "failed to initialize sqlite state runtime"

    def __init__(self, launch: Launch, emit: Callable[[Signal], None]) -> None:
        super().__init__(launch, emit)
        self._stream = Stream(self.turns, launch.tier != "full", self.active)
        self._sent: dict[str, _Sent] = {}
        self._sending = asyncio.Lock()
        self._log: Cursor | None = None
        self._announced = False

    def command(self) -> list[str]:
        return [self.launch.executable, "app-server", *self.launch.flags]

    def own_paths(self) -> list[Path]:
        home, *others = super().own_paths()
        settings = checkout.read_toml(home / "config.toml")
        moved = map(settings.get, ("sqlite_home", "log_dir"))
        named = filter(None, [*moved, self.launch.env.get("CODEX_SQLITE_HOME")])
        return [home, *others, *(home / expand(str(path), self.launch.env) for path in named)]

    async def models(self, channel: Channel) -> Catalogue:
        await self._greet(channel)
        return catalogue(await self._pages("model/list", includeHidden=True), await self._config())

    async def open(self, channel: Channel) -> None:
        launch = self.launch
        await self._greet(channel)
        servers = await self._narrowed_servers()
        params = tiers.thread_parameters(launch, self.instructions, servers, self.git.variables)
        if launch.session:
            place = {"threadId": launch.session, "cwd": str(launch.cwd), "excludeTurns": True}
            opening = channel.request("thread/resume", params | place)
        elif launch.fork:
            source = {"threadId": launch.fork, "cwd": str(launch.cwd), "excludeTurns": True}
            opening = channel.request("thread/fork", params | source)
        else:
            # Given a `cwd`, Codex marks it trusted in the user's settings (codex-writes-trust).
            opening = channel.request("thread/start", params)
        entries = await self._pages("model/list", includeHidden=True)
        listed = {entry["model"]: entry for entry in entries}
        if launch.model or launch.effort:
            # Codex passes any model and effort on to the provider (codex-bad-effort).
            config = {} if launch.model in listed else await self._config()
            check_choice(catalogue(entries, config), launch.model, launch.effort)
        opened = await opening
        if notice := tiers.shortfall(launch.tier, opened):
            self.emit(Notice(notice))
        self._stream.thread = opened["thread"]["id"]
        if path := opened["thread"].get("path"):
            self._log = Cursor(Path(path))
        usual = listed.get(opened["model"], {}).get("defaultReasoningEffort")
        self.turns.choose(opened["model"], opened.get("reasoningEffort") or usual)

    async def deliver(self, message: str, text: str, media: Sequence[Attachment] = ()) -> bool:
        stream = self._stream
        params = protocol.user_input(stream.thread, message, text, media)
        stream.unread.add(message)
        async with self._sending:
            running = turn = stream.turn
            if running:
                try:
                    await self.channel.request("turn/steer", params | {"expectedTurnId": running})
                except Refused:  # The turn ended first (codex-late-steer).
                    turn = None
            if not turn:
                if self.launch.schema and schemas.is_strict(self.launch.schema):
                    params["outputSchema"] = self.launch.schema
                turn = (await self.channel.request("turn/start", params))["turn"]["id"]
            self._sent[message] = _Sent(text, media, turn, opened_it=turn != running)
            # A turn that refused the steer can report its end after the next one is promised.
            await self.channel.until(
                lambda: (
                    turn == stream.turn
                    or turn in stream.ended
                    or stream.turn not in (None, running)
                )
            )
        if turn in stream.ended:
            self._account_for(turn, completed=stream.ended[turn] == "completed")
        return turn == running

    async def halt(self) -> None:
        stream = self._stream
        async with self._sending:
            running = stream.children | ({stream.thread: stream.turn} if stream.turn else {})
        for thread, turn in running.items():
            with contextlib.suppress(Refused):  # It has just ended by itself.
                await self.channel.request("turn/interrupt", {"threadId": thread, "turnId": turn})
        await self.channel.until(lambda: stream.turn is None or stream.turn not in running.values())
        if running or self.turns.work:
            # An interrupt leaves the commands running (codex-interrupt-spares-command).
            for thread in {stream.thread, *running}:
                with contextlib.suppress(Refused):
                    clean = "thread/backgroundTerminals/clean"
                    await self.channel.request(clean, {"threadId": thread})

    def receive(self, message: Message) -> None:
        method, params = message.get("method", "unparsed"), message.get("params") or {}
        if "id" in message:
            self._serve(message["id"], method, params)
            return
        if params.get("threadId") == self._stream.thread:
            if method == "item/completed" and not self._announced:
                # A thread has no log to resume until it holds a message.
                self._announced = True
                self.emit(SessionOpened(self._stream.thread))
            elif method == "turn/completed":
                if self._log:
                    self._stream.feed_log(self._log.records(b'"response_item"'))
                turn = params["turn"]
                self._account_for(turn["id"], completed=turn["status"] == "completed")
        self._stream.feed(method, params)

    def _account_for(self, turn: str, completed: bool) -> None:
        """Settle the messages of a turn that has ended."""
        stream = self._stream
        if self.stopping or not completed:
            stream.confirm_saved()  # They need no answer now, and the next turn has them.
        for message, sent in list(self._sent.items()):
            if sent.turn != turn:
                continue
            del self._sent[message]
            if message not in stream.unread:
                continue
            saved = message in stream.saved
            # A hook names no message, so a blocked steer is known only once it is repeated.
            if sent.opened_it and turn in stream.blocked and not saved:
                stream.unread.remove(message)
                self.emit(MessageRefused(message, stream.blocked[turn]))
            elif completed and sent.opened_it:
                stream.confirm(message)
            elif completed and not self.stopping:
                self.turns.expect(message)
                again = (_GO_ON, ()) if saved else (sent.text, sent.media)
                self.errand(self._repeat(message, *again))

    async def _repeat(self, message: str, text: str, media: Sequence[Attachment]) -> None:
        """A steer that came too late for its turn opens the next (codex-steer-receipt)."""
        try:
            await self.deliver(message, text, media)
        finally:
            self.turns.due.discard(message)

    def _serve(self, key: Any, method: str, params: Message) -> None:
        approval = approvals.parse(method, params, self._stream.patches)
        if approval is None:
            self.turns.unknown(method)
            self.channel.refuse(key, "Nobody is here to answer this.")
            return

        async def explain_and_decline(reason: str) -> None:
            # A decision has no room for a reason, so it goes in as a steer.
            text = f"Your request to use {approval.tool} was denied: {reason}"
            steer = protocol.user_input(params["threadId"], f"denial-{key}", text)
            try:
                await self.channel.request(
                    "turn/steer", steer | {"expectedTurnId": params["turnId"]}
                )
            finally:
                self.channel.reply(key, approval.no)

        def answer(allow: bool, reason: str) -> None:
            if allow or not reason:
                self.channel.reply(key, approval.yes if allow else approval.no)
            else:
                self.errand(explain_and_decline(reason))

        self.turns.ask(str(key), approval.tool, approval.detail, answer)

    async def _greet(self, channel: Channel) -> None:
        self.listen(channel)
        await channel.request("initialize", protocol.introduction("dispatch"))
        channel.send({"method": "initialized"})

    async def _config(self) -> Message:
        place = {"cwd": str(self.launch.cwd)}
        config: Message = (await self.channel.request("config/read", place, private=True))["config"]
        return config

    async def _narrowed_servers(self) -> Message:
        if not self.turns.read_only or not (servers := (await self._config()).get("mcp_servers")):
            return {}
        statuses = await self._pages("mcpServerStatus/list", detail="toolsAndAuthOnly")
        return tiers.harmless_tools(servers, statuses)

    async def _pages(self, method: str, **params: Any) -> list[Message]:
        return [entry async for entry in pages(self.channel, method, **params)]
