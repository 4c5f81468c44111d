"""Grok's Agent Client Protocol, for probes. Parameters go into the request's `_meta`."""

from collections.abc import Callable, Sequence
from typing import Any

from clivet.probe.connection import Reply
from clivet.probe.session import Raw, given, new_id
from clivet_clis.grok import protocol
from clivet_runtime.agents.acp.protocol import INTRODUCTION, kind_of
from clivet_runtime.clis.transport import JsonRpc, Message


class GrokRaw(Raw):
    envelope = JsonRpc()
    kind_of = staticmethod(kind_of)
    approval_kinds = ("session/request_permission",)
    end_kind = "turn_completed"
    tool_kind = "tool_call"

    prompt_reply: Callable[[], Reply]
    """Waits for the reply to the last prompt."""

    @classmethod
    def arguments(cls, flags: Sequence[str], resume: str | None) -> list[str]:
        """Flags belong to `agent`, but those before the word `agent` belong to `grok` itself."""
        return [*(() if "agent" in flags else ("agent",)), *flags, "--no-leader", "stdio"]

    def greet(self) -> None:
        self.call("initialize", **INTRODUCTION)

    def open(self, resume: str | None = None, **params: Any) -> Reply:
        place = {"cwd": str(self.lab.workspace), "mcpServers": params.pop("mcpServers", [])}
        meta = given({"yoloMode": True, "autoMode": False} | params)
        if resume:
            reply = self.call("session/load", sessionId=resume, **place, _meta=meta)
            # The history is replayed before the reply, and is no news to wait for.
            self._taken.update(map(self.messages.index, self.seen(self.end_kind, self.tool_kind)))
        else:
            reply = self.call("session/new", **place, _meta=meta)
        self.session = resume or reply.get("sessionId", "")
        return reply

    def prompt(self, text: str, **params: Any) -> str:
        message = new_id()
        request = protocol.prompt(self.session, text, {"promptId": message, **params})
        self.prompt_reply = self.request("session/prompt", **request)
        return message

    def steer(self, text: str) -> str:
        message = new_id()
        self.call("_x.ai/interject", sessionId=self.session, text=text, interjectionId=message)
        return message

    def interrupt(self) -> None:
        self.send(self.envelope.notification("session/cancel", {"sessionId": self.session}))

    def decide(self, request: Message, allow: bool) -> None:
        kind = "allow_once" if allow else "reject_once"
        option = next(o["optionId"] for o in request["params"]["options"] if o["kind"] == kind)
        self.answer(request, outcome={"outcome": "selected", "optionId": option})
