"""The envelope of Claude Code's stream-json protocol."""

from collections.abc import Iterable
from typing import Any

from clivet_runtime.clis.attachments import Attachment
from clivet_runtime.clis.transport import Message, Refused

ARGUMENTS = ("-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose")

ANSWER_TOOL = "StructuredOutput"
"""What the model calls to give an answer under a schema."""


class Control:
    """Control requests, which either side may send."""

    def request(self, key: str, method: str, params: Message) -> Message:
        request = {"subtype": method, **params}
        return {"type": "control_request", "request_id": key, "request": request}

    def reply(self, key: Any, result: Message) -> Message:
        response = {"subtype": "success", "request_id": key, "response": result}
        return {"type": "control_response", "response": response}

    def refusal(self, key: Any, reason: str) -> Message:
        response = {"subtype": "error", "request_id": key, "error": reason}
        return {"type": "control_response", "response": response}

    def answers(self, message: Message) -> Any:
        if message.get("type") != "control_response":
            return None
        return message.get("response", {}).get("request_id")

    def result(self, method: str, message: Message) -> Message:
        response = message["response"]
        if response.get("subtype") == "error":
            raise Refused(method, str(response.get("error")))
        return response.get("response") or {}


def user_message(uuid: str, text: str, media: Iterable[Attachment] = ()) -> Message:
    content = [*map(_block, media), {"type": "text", "text": text}]
    return {"type": "user", "uuid": uuid, "message": {"role": "user", "content": content}}


def _block(file: Attachment) -> Message:
    source = {"type": "base64", "media_type": file.media_type, "data": file.base64}
    if file.is_image:
        return {"type": "image", "source": source}
    return {"type": "document", "source": source, "title": file.name}


def kind_of(message: Message) -> str:
    """Such as `result`, `system/init` or `control_request/can_use_tool`."""
    match message:
        case {"type": "system" as kind, "subtype": subtype} | {
            "type": kind,
            "request": {"subtype": subtype},
        }:
            return f"{kind}/{subtype}"
    return str(message.get("type", "unparsed"))
