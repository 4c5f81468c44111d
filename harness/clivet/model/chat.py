"""The Chat Completions format."""

import json
import time
from collections.abc import Iterator
from typing import Any

from clivet.model.replies import Say, Spelled, Think, Tool
from clivet.model.request import Entry, Role
from clivet.model.wire import Json, Wire, fresh_id, texts

_ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant"}
_FINISH = {"max_tokens": "length", "refusal": "content_filter"}


class ChatCompletions(Wire):
    """A reply is one message, so its texts are joined, and so are its thoughts."""

    path = "/v1/chat/completions"
    closing_events = 2

    def entries(self, body: Json) -> Iterator[Entry]:
        for message in body["messages"]:
            parts = texts(message.get("content"))
            if message["role"] == "tool":
                yield Entry("tool_result", "\n".join(parts))
                continue
            for text in filter(None, parts):
                yield Entry(_ROLES.get(message["role"], "system"), text)
            for call in message.get("tool_calls") or ():
                tool = call[call.get("type", "function")]
                yield Entry(
                    "tool_call", f"{tool['name']} {tool.get('arguments', tool.get('input'))}"
                )

    def tools(self, body: Json) -> Iterator[str]:
        return (tool[tool["type"]]["name"] for tool in body.get("tools") or ())

    def effort(self, body: Json) -> str | None:
        effort: str | None = body.get("reasoning_effort")
        return effort

    def response(self, reply: Spelled, body: Json) -> Json:
        said = "".join(block.text for block in reply.blocks if isinstance(block, Say))
        thought = "".join(block.text for block in reply.blocks if isinstance(block, Think))
        calls = [_call(block) for block in reply.blocks if isinstance(block, Tool)]
        message: dict[str, Any] = {"role": "assistant", "content": said or None}
        if thought:
            message["reasoning_content"] = thought
        if calls:
            message["tool_calls"] = calls
        stop, usage = reply.stop or ("tool_calls" if calls else "stop"), reply.usage
        return {
            "id": fresh_id("chatcmpl"),
            "object": "chat.completion",
            "created": int(time.time()),
            "model": reply.model or body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": _FINISH.get(stop, stop)}],
            "usage": {
                "prompt_tokens": usage.input + usage.cached,
                "prompt_tokens_details": {"cached_tokens": usage.cached},
                "completion_tokens": usage.output,
                "total_tokens": usage.input + usage.cached + usage.output,
            },
        }

    def events(self, response: Json) -> Iterator[Json]:
        [choice] = response["choices"]
        message = choice["message"]
        deltas: list[Json] = [{"role": "assistant", "content": ""}]
        deltas += [
            {key: message[key]} for key in ("reasoning_content", "content") if message.get(key)
        ]
        for index, call in enumerate(message.get("tool_calls", ())):
            deltas.append({"tool_calls": [{"index": index, **call}]})
        chunk = {key: response[key] for key in ("id", "created", "model")}
        chunk["object"] = "chat.completion.chunk"
        for delta in [*deltas, {}]:
            finish = None if delta else choice["finish_reason"]
            yield chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
        yield chunk | {"choices": [], "usage": response["usage"]}

    def stream(self, response: Json) -> list[bytes]:
        return [*super().stream(response), b"data: [DONE]\n\n"]

    def is_delta(self, event: Json) -> bool:
        return True

    def encoded(self, event: Json) -> bytes:
        return f"data: {json.dumps(event)}\n\n".encode()

    def error_event(self, message: str, response: Json) -> Json:
        return {"error": {"type": "server_error", "message": message}}

    def finishes(self, message: Json) -> bool:
        return any(choice.get("finish_reason") for choice in message.get("choices") or ())

    def usage(self, message: Json) -> Json | None:
        return message.get("usage")

    def tokens(self, usage: Json) -> int:
        parts = usage.get("prompt_tokens", 0) + usage.get("completion_tokens", 0)
        return int(max(usage.get("total_tokens", 0), parts))

    def credentials(self, key: str) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"}


def _call(tool: Tool) -> Json:
    """Text in place of arguments is sent as it is, as a model that writes bad JSON does."""
    arguments = tool.arguments
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments, ensure_ascii=False)
    function = {"name": tool.name, "arguments": arguments}
    return {"id": fresh_id("call"), "type": "function", "function": function}
