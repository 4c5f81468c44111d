"""The Messages format."""

import json
from collections.abc import Iterator
from typing import Any

from clivet.model.replies import Say, Spelled, Think, Tool
from clivet.model.request import Entry, Role
from clivet.model.wire import Json, Wire, fresh_id, texts


class Messages(Wire):
    path = "/v1/messages"
    closing_events = 2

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

    def response(self, reply: Spelled, body: Json) -> Json:
        content = [_block(block) for block in reply.blocks]
        calls = {
            sent["id"]: block
            for sent, block in zip(content, reply.blocks, strict=True)
            if isinstance(block, Tool)
        }
        response: dict[str, Any] = {
            "id": fresh_id("msg"),
            "type": "message",
            "role": "assistant",
            "model": reply.model or body["model"],
            "content": [block for block in content if block.get("text") != ""],
            "stop_reason": reply.stop or ("tool_use" if calls else "end_turn"),
            "stop_sequence": None,
            "usage": {
                "input_tokens": reply.usage.input,
                "cache_read_input_tokens": reply.usage.cached,
                "output_tokens": reply.usage.output,
            },
        }
        if reply.stop == "refusal":
            response["stop_details"] = {"type": "refusal", "category": reply.category}
        if body.get("safeguards") and all(call.flagged is not None for call in calls.values()):
            verdicts = {id: _verdict(call) for id, call in calls.items()}
            status = {"type": "available", "tool_uses": verdicts}
            response["safeguard_results"] = [{"type": "dangerous_tool_use", "status": status}]
        return response

    def events(self, response: Json) -> Iterator[Json]:
        late = ("stop_reason", "stop_sequence", "stop_details", "safeguard_results")
        opening = {key: value for key, value in response.items() if key not in late}
        yield {"type": "message_start", "message": {**opening, "content": [], "stop_reason": None}}
        for index, block in enumerate(response["content"]):
            empty, deltas = _in_pieces(block)
            yield {"type": "content_block_start", "index": index, "content_block": block | empty}
            for delta in deltas:
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        closing = {key: response[key] for key in late if key in response}
        yield {"type": "message_delta", "delta": closing, "usage": response["usage"]}
        yield {"type": "message_stop"}

    def error_event(self, message: str, response: Json) -> Json:
        return {"type": "error", "error": {"type": "overloaded_error", "message": message}}

    def finishes(self, message: Json) -> bool:
        stop = message.get("delta", message).get("stop_reason")
        return bool(stop) or message.get("type") == "message_stop"

    def usage(self, message: Json) -> Json | None:
        usage: Json | None = message.get("message", message).get("usage")
        return usage

    def tokens(self, usage: Json) -> int:
        # The counts at the top leave out some iterations, such as a compaction.
        totals = [
            sum(n or 0 for part in parts for name, n in part.items() if name.endswith("put_tokens"))
            for parts in ([usage], usage.get("iterations", ()))
        ]
        return max(totals)

    def credentials(self, key: str) -> dict[str, str]:
        return {"x-api-key": key}


def _block(block: Say | Think | Tool) -> Json:
    match block:
        case Say(text):
            return {"type": "text", "text": text}
        case Think(text):
            return {"type": "thinking", "thinking": text, "signature": fresh_id("sig")}
        case Tool(name, arguments):
            return {"type": "tool_use", "id": fresh_id("toolu"), "name": name, "input": arguments}


def _verdict(call: Tool) -> Json:
    outcome = "flagged" if call.flagged else "not_flagged"
    return {"type": "evaluated", "outcome": outcome, "explanation": "The script says so."}


def _in_pieces(block: Json) -> tuple[Json, list[Json]]:
    """The fields with which a block opens, and the deltas that fill them."""
    if block["type"] == "text":
        return {"text": ""}, [{"type": "text_delta", "text": block["text"]}]
    if block["type"] == "thinking":
        return {"thinking": "", "signature": ""}, [
            {"type": "thinking_delta", "thinking": block["thinking"]},
            {"type": "signature_delta", "signature": block["signature"]},
        ]
    return {"input": {}}, [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
