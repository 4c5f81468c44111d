"""The Messages format."""

import json
from collections.abc import Iterator
from typing import Any

from clivet.model.replies import Say, Tool
from clivet.model.request import Entry, Role
from clivet.model.wire import Json, Wire, fresh_id, texts


class Messages(Wire):
    path = "/v1/messages"

    def entries(self, body: Json) -> Iterator[Entry]:
        for text in texts(body.get("system")):
            yield Entry("system", text)
        for message in body["messages"]:
            # Some versions send a steer with the role `system`, so that counts as the user's.
            role: Role = "assistant" if message["role"] == "assistant" else "user"
            content = message["content"]
            for block in [{"text": content}] if isinstance(content, str) else content:
                if "text" in block:
                    yield Entry(role, block["text"])
                elif block["type"] == "tool_use":
                    arguments = json.dumps(block["input"], ensure_ascii=False)
                    yield Entry("tool_call", f"{block['name']} {arguments}")
                elif block["type"] == "tool_result":
                    yield Entry("tool_result", "\n".join(texts(block.get("content"))))

    def tools(self, body: Json) -> Iterator[str]:
        return (tool["name"] for tool in body.get("tools", ()))

    def effort(self, body: Json) -> str | None:
        effort: str | None = body.get("output_config", {}).get("effort")
        return effort

    def response(self, reply: Say | Tool, body: Json) -> Json:
        text = reply.text if isinstance(reply, Say) else reply.say
        content: list[Json] = [{"type": "text", "text": text}] if text else []
        verdicts = {}
        if isinstance(reply, Tool):
            call = fresh_id("toolu")
            content.append(
                {"type": "tool_use", "id": call, "name": reply.name, "input": reply.arguments}
            )
            verdicts[call] = {
                "type": "evaluated",
                "outcome": "flagged" if reply.flagged else "not_flagged",
                "explanation": "The script says so.",
            }
        response: dict[str, Any] = {
            "id": fresh_id("msg"),
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": content,
            "stop_reason": "tool_use" if verdicts else "end_turn",
            "stop_sequence": None,
            "usage": {"input_tokens": 10, "output_tokens": 5},
        }
        if body.get("safeguards") and (isinstance(reply, Say) or reply.flagged is not None):
            status = {"type": "available", "tool_uses": verdicts}
            response["safeguard_results"] = [{"type": "dangerous_tool_use", "status": status}]
        return response

    def events(self, response: Json) -> Iterator[Json]:
        late = ("stop_reason", "stop_sequence", "safeguard_results")
        opening = {key: value for key, value in response.items() if key not in late}
        yield {"type": "message_start", "message": {**opening, "content": [], "stop_reason": None}}
        for index, block in enumerate(response["content"]):
            empty: Json
            if block["type"] == "text":
                empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
            else:
                arguments = json.dumps(block["input"])
                empty, delta = (
                    {"input": {}},
                    {"type": "input_json_delta", "partial_json": arguments},
                )
            yield {"type": "content_block_start", "index": index, "content_block": block | empty}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        closing = {key: response[key] for key in late if key in response}
        yield {"type": "message_delta", "delta": closing, "usage": response["usage"]}
        yield {"type": "message_stop"}

    def tokens(self, message: Json) -> int | None:
        usage = message.get("message", message).get("usage")
        if not usage:
            return None
        return sum(count or 0 for name, count in usage.items() if name.endswith("put_tokens"))

    def credentials(self, key: str) -> dict[str, str]:
        return {"x-api-key": key}
