"""Drives Pi in its RPC mode."""

import json
import re
from collections import deque
from collections.abc import Callable, Sequence

from clivet_clis.pi import protocol, tiers
from clivet_runtime.agents import checkout, read_only
from clivet_runtime.agents.base import BaseDriver, by_provider, check_choice
from clivet_runtime.agents.flags import ANY, Flag, Flags
from clivet_runtime.agents.turns import blocked_by_hook, summary
from clivet_runtime.clis import signals
from clivet_runtime.clis.attachments import Attachment
from clivet_runtime.clis.driver import Catalogue, Launch, Model
from clivet_runtime.clis.signals import Signal, TurnStatus
from clivet_runtime.clis.transport import AgentError, Channel, Message

_EFFORTS = ("off", "minimal", "low", "medium", "high")
_OPT_IN_EFFORTS = ("xhigh", "max")
_FAILED_SERVER = re.compile(r"^\s*([\w-]+): failed\b", re.MULTILINE)
_DIALOGS = ("select", "confirm", "input", "editor")
_SIGNS_OF_LIFE = (
    *("message_start", "message_update", "tool_execution_update", "turn_start", "turn_end"),
    *("agent_end", "auto_retry_end", "compaction_", "summarization_"),
)
_BOOKKEEPING = ("queue_update", "entry_appended", "session_info_changed", "thinking_level_changed")


class PiDriver(BaseDriver):
    envelope = protocol.Rpc()
    name = "pi"
    project_files = tiers.PROJECT_FILES
    is_trusted = staticmethod(tiers.is_trusted)
    flags = Flags(
        harmless={
            **dict.fromkeys(("--offline", "--no-skills", "--no-context-files", "--no-mcp"), Flag()),
            **dict.fromkeys(("--skill", "--exclude-tools"), Flag(ANY)),
        },
        reserved={
            **dict.fromkeys(("--model", "--provider"), "--model"),
            "--thinking": "--effort",
            "--fork": "--fork",
            "--append-system-prompt": "--instructions",
            **dict.fromkeys(("--", "--mode", "--print", "-p", "--continue", "-c", "--resume"), ""),
            **dict.fromkeys(("-r", "--session", "--session-id", "--session-dir"), ""),
            **dict.fromkeys(("--no-session", "--agent-dir"), ""),
        },
    )
    limits = tiers.LIMITS
    resume_arguments = ("--session",)

    def __init__(self, launch: Launch, emit: Callable[[Signal], None]) -> None:
        super().__init__(launch, emit)
        self._sent: deque[str] = deque()
        self._taken: list[str] = []
        """Messages that are in the request to which the model has not yet answered."""
        self._refusals: dict[str, str] = {}
        self._ending: tuple[TurnStatus, str | None] = ("completed", None)

    @classmethod
    def check(cls, launch: Launch, attachments: Sequence[Attachment] = ()) -> None:
        if launch.tier == "work":
            read_only.require(cls.name, "work")
        super().check(launch, attachments)

    def command(self) -> list[str]:
        launch = self.launch
        words = [launch.executable, "--mode", "rpc", *tiers.arguments(launch.tier)]
        if origin := launch.session or launch.fork:
            words += ["--fork" if self.forking else "--session", origin]
        if self.instructions:
            # With the line break, it cannot be taken for the name of a file.
            words += ["--append-system-prompt", f"\n{self.instructions}"]
        return [*words, *launch.flags]

    def confined(self, argv: Sequence[str]) -> list[str]:
        launch = self.launch
        if launch.tier != "work":
            return super().confined(argv)
        repository = [folder / ".git" for folder in checkout.scope(launch.cwd)]
        own = [*self.own_paths(), launch.cwd, *repository]
        return read_only.wrap(argv, launch.env, (), own, needed=True)

    async def models(self, channel: Channel) -> Catalogue:
        self.listen(channel)
        return await self._catalogue()

    async def open(self, channel: Channel) -> None:
        self.listen(channel)
        launch, offer = self.launch, await self._catalogue()
        check_choice(offer, launch.model, launch.effort)
        if self.turns.read_only:
            commands = (await channel.request("get_commands", {}))["commands"]
            if not any(command["name"] == tiers.GATE for command in commands):
                raise AgentError("this Pi did not load the gate, so it has no read tier")
        if launch.model:
            model = next(m for m in offer.models if launch.model in (m.id, *m.aliases))
            provider, _, id = (*model.aliases, model.id)[0].partition("/")
            await channel.request("set_model", {"provider": provider, "modelId": id})
        if launch.effort:
            await channel.request("set_thinking_level", {"level": launch.effort})
        state = await channel.request("get_state", {})
        self.emit(signals.SessionOpened(state["sessionId"]))
        self.turns.choose((state.get("model") or {}).get("id"), state.get("thinkingLevel"))

    async def deliver(self, message: str, text: str, media: Sequence[Attachment] = ()) -> bool:
        images = [{"type": "image", "data": i.base64, "mimeType": i.media_type} for i in media]
        prompt = {"message": text, "images": images, "streamingBehavior": "steer"}
        self._sent.append(message)
        try:
            fate = (await self.channel.request("prompt", prompt)).get("disposition")
        except AgentError:
            self._sent.remove(message)
            raise
        if fate == "handled":
            self._sent.remove(message)
            self.emit(signals.MessageRefused(message, blocked_by_hook("an extension took it")))
        elif fate != "queued":
            await self.channel.until(lambda: self.turns.running or message not in self._sent)
        return fate == "queued"

    async def halt(self) -> None:
        await self.channel.until(lambda: self.turns.running or "submit" not in self.turns.due)
        await self.channel.request("clear_queue", {})  # An abort would go on to what is queued.
        await self.channel.request("abort", {})
        await self.channel.until(lambda: not self.turns.running)

    def receive(self, message: Message) -> None:
        match kind := message.get("type", "unparsed"):
            case "agent_start":
                self.turns.start()
            case "message_end":
                self._message(message["message"])
            case "tool_execution_start":
                call, name = message["toolCallId"], message["toolName"]
                self.turns.start_tool(call, name, summary(message.get("args")))
            case "tool_execution_end":
                call = message["toolCallId"]
                self.turns.end_tool(call, message["isError"], self._refusals.pop(call, None))
            case "agent_settled":
                self._mark_read()
                self.turns.end(*(("aborted", None) if message.get("aborted") else self._ending))
            case "auto_retry_start":
                self.emit(signals.Notice(f"retrying a model request: {message['errorMessage']}"))
            case "extension_error":
                self.turns.notice(f"{message.get('extensionPath')}: {message.get('error')}")
            case "extension_ui_request":
                self._serve(message)
            case _ if kind.startswith(_SIGNS_OF_LIFE):
                self.active()
            case _ if kind not in _BOOKKEEPING:
                self.turns.unknown(kind)

    async def _catalogue(self) -> Catalogue:
        listed = self.channel.request("get_available_models", {}, private=True)
        state = await self.channel.request("get_state", {}, private=True)
        models = (Model(_named(each), (), _efforts(each)) for each in (await listed)["models"])
        current = _named(state["model"]) if state.get("model") else None
        return by_provider(Catalogue(tuple(models), current, state.get("thinkingLevel")))

    def _message(self, message: Message) -> None:
        if message["role"] == "user" and self._sent:
            self._taken.append(self._sent.popleft())
        elif message["role"] == "assistant":
            self._mark_read()
            reason, error = message["stopReason"], message.get("errorMessage") or ""
            text = "\n".join(b["text"] for b in message["content"] if b["type"] == "text")
            self.turns.say(text, "retracted" if reason == "error" else None)
            status = protocol.ENDS.get(reason, "completed")
            if protocol.was_aborted(reason, error):
                status = "aborted"
            self._ending = status, (error or reason) if status == "failed" else None
            self.turns.choose(message.get("model") or self.turns.model, self.turns.effort)
            self.emit(_usage(message["usage"]))

    def _mark_read(self) -> None:
        for message in self._taken:
            self.emit(signals.MessageRead(message))
        self._taken.clear()

    def _serve(self, request: Message) -> None:
        method, key = request["method"], request["id"]
        if self.turns.read_only and (method, request.get("title")) == ("input", tiers.GATE):
            call = json.loads(request["placeholder"])
            if reason := tiers.refusal(call):
                self._refusals[call["id"]] = reason
            self.channel.reply(key, {"value": reason or "allow"})
        elif method == "confirm":  # One of the user's extensions asks.
            self.turns.ask(
                key,
                "extension",
                "\n".join(filter(None, (request.get("title"), request.get("message")))),
                lambda allow, _: self.channel.reply(key, {"confirmed": allow}),
            )
        elif method in _DIALOGS:
            self.channel.refuse(key, "")
        elif method == "notify" and request.get("notifyType") in ("warning", "error"):
            self.turns.notice(request["message"])
            for server in _FAILED_SERVER.findall(request["message"]):
                self.turns.notice(f"the MCP server {server} did not load")


def _named(model: Message) -> str:
    return f"{model['provider']}/{model['id']}"


def _efforts(model: Message) -> tuple[str, ...]:
    if not model.get("reasoning"):
        return _EFFORTS[:1]
    sent = {**dict.fromkeys(_EFFORTS, ""), **(model.get("thinkingLevelMap") or {})}
    return tuple(name for name in (*_EFFORTS, *_OPT_IN_EFFORTS) if sent.get(name) is not None)


def _usage(usage: Message) -> signals.Usage:
    read = usage["input"] + usage["cacheRead"] + usage["cacheWrite"]
    return signals.Usage(read, usage["output"], usage["cacheRead"], usage["cost"]["total"] or None)
