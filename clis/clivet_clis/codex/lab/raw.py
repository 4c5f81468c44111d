"""Codex's app-server protocol, for probes."""

from collections.abc import Sequence
from typing import Any

from clivet.errors import CliError
from clivet.probe.connection import Reply
from clivet.probe.session import Raw, given, new_id
from clivet_clis.codex import protocol
from clivet_runtime.clis.transport import JsonRpc, Message

_ELICITATION = "mcpServer/elicitation/request"


class CodexRaw(Raw):
    envelope = JsonRpc()
    kind_of = staticmethod(protocol.kind_of)
    approval_kinds = (
        "item/commandExecution/requestApproval",
        "item/fileChange/requestApproval",
        _ELICITATION,
    )
    end_kind = "turn/completed"
    tool_kind = "item/started/commandExecution"

    turn_id: str
    """The turn that the last prompt opened."""

    @classmethod
    def arguments(cls, flags: Sequence[str], resume: str | None) -> list[str]:
        return ["app-server", *flags]

    def greet(self) -> None:
        self.call("initialize", **protocol.introduction("clivet"))
        self.send({"method": "initialized"})

    def open(self, resume: str | None = None, **params: Any) -> Reply:
        defaults = {"threadId": resume, "sandbox": "danger-full-access", "approvalPolicy": "never"}
        reply = self.call("thread/resume" if resume else "thread/start", **given(defaults | params))
        if not reply.error:
            self.session = reply["thread"]["id"]
        return reply

    def submit(self, method: str, text: str, **params: Any) -> tuple[str, Reply]:
        """Send text by `turn/start`, `turn/steer` or `thread/queue/add`: its id and the reply."""
        message = new_id()
        request = protocol.user_input(self.session, message, text) | params
        return message, self.call(method, **request)

    def prompt(self, text: str, **params: Any) -> str:
        message, reply = self.submit("turn/start", text, **params)
        if reply.error:
            raise CliError(str(reply.error))
        self.turn_id = reply["turn"]["id"]
        return message

    def steer(self, text: str) -> str:
        message, reply = self.submit("turn/steer", text, expectedTurnId=self.turn_id)
        if reply.error:
            raise CliError(str(reply.error))
        return message

    def interrupt(self) -> None:
        self.call("turn/interrupt", threadId=self.session, turnId=self.turn_id)

    def decide(self, request: Message, allow: bool) -> None:
        word = "accept" if allow else "decline"
        if request["method"] == _ELICITATION:
            self.answer(request, action=word, content={})
        else:
            self.answer(request, decision=word)

    def items(self) -> list[Message]:
        """Every item of the thread, as `thread/read` gives it now."""
        thread = self.call("thread/read", threadId=self.session, includeTurns=True)["thread"]
        return [item for turn in thread["turns"] for item in turn["items"]]
