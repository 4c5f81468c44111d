"""Claude Code's stream-json protocol, for probes. Its settings are flags, not parameters."""

from collections.abc import Sequence
from typing import Any

from clivet.probe.connection import Reply
from clivet.probe.session import Raw, given, new_id
from clivet_clis.claude import protocol
from clivet_runtime.clis.transport import Message


class ClaudeRaw(Raw):
    envelope = protocol.Control()
    kind_of = staticmethod(protocol.kind_of)
    approval_kinds = ("control_request/can_use_tool",)
    end_kind = "result"
    tool_kind = "assistant"

    @classmethod
    def arguments(cls, flags: Sequence[str], resume: str | None) -> list[str]:
        """A flag among the probe's replaces its default, and `--no-FLAG` removes the default."""
        defaults = {"--permission-mode": "bypassPermissions", "--permission-prompt-tool": "stdio"}
        defaults |= {"--resume": resume} if resume else {"--session-id": new_id()}
        removals = {flag: f"--no-{flag[2:]}" for flag in defaults}
        kept = [f"{f}={v}" for f, v in defaults.items() if {f, removals[f]}.isdisjoint(flags)]
        return [*protocol.ARGUMENTS, *kept, *(f for f in flags if f not in removals.values())]

    def greet(self) -> None:
        for flag, _, value in (argument.partition("=") for argument in self.argv):
            if flag in ("--resume", "--session-id"):
                self.session = value

    def open(self, resume: str | None = None, **params: Any) -> Reply:
        return self.call("initialize", **given(params))

    def prompt(self, text: str, **params: Any) -> str:
        message = new_id()
        self.send(protocol.user_message(message, text) | params)
        return message

    def steer(self, text: str) -> str:
        message = self.prompt(text)
        # Input is taken in order, and versions before `command_lifecycle` give no receipt.
        self.call("mcp_status")
        return message

    def interrupt(self) -> None:
        self.call("interrupt")

    def decide(self, request: Message, allow: bool) -> None:
        if allow:
            self.answer(request, behavior="allow", updatedInput=request["request"]["input"])
        else:
            self.answer(request, behavior="deny", message="The probe says no.")
