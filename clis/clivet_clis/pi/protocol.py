"""The envelope of Pi's RPC mode, and what its logs share with it."""

from collections.abc import Mapping
from typing import Any

from clivet_runtime.clis.signals import TurnStatus
from clivet_runtime.clis.transport import Message, Refused

ENDS: Mapping[str, TurnStatus] = {"stop": "completed", "length": "failed", "error": "failed"}
"""By a response's stop reason, how the turn ends if that response is its last."""


def was_aborted(stop_reason: str, error: str) -> bool:
    """A request that is aborted before it is sent counts as an error."""
    return stop_reason == "aborted" or (stop_reason == "error" and "was aborted" in error)


class Rpc:
    def request(self, key: str, method: str, params: Message) -> Message:
        return {"id": key, "type": method, **params}

    def reply(self, key: Any, result: Message) -> Message:
        return {"type": "extension_ui_response", "id": key, **result}

    def refusal(self, key: Any, reason: str) -> Message:
        return self.reply(key, {"cancelled": True})

    def answers(self, message: Message) -> Any:
        return message.get("id") if message.get("type") == "response" else None

    def result(self, method: str, message: Message) -> Message:
        if not message.get("success"):
            raise Refused(method, str(message.get("error")))
        return message.get("data") or {}
