"""The Responses format."""

import json
import time
from collections.abc import Iterable, Iterator

from clivet.model.replies import Say, Spelled, Think, Tool
from clivet.model.request import Entry, Role
from clivet.model.wire import Json, Wire, fresh_id, texts

_ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant"}
_INCOMPLETE = {"max_tokens": "max_output_tokens", "refusal": "content_filter"}


class Responses(Wire):
    path = "/v1/responses"
    closing_events = 1

    def entries(self, body: Json) -> Iterator[Entry]:
        for text in texts(body.get("instructions")):
            yield Entry("system", text)
        for item in _items(body):
            kind = item.get("type", "message")
            if kind.endswith("_call"):
                arguments = item.get("arguments") or item.get("input", "")
                yield Entry("tool_call", f"{item.get('name', kind)} {arguments}")
            elif kind.endswith("_output"):
                yield Entry("tool_result", "\n".join(texts(item.get("output"))))
            elif kind.endswith("message"):
                for text in texts(item.get("content")):
                    yield Entry(_ROLES.get(item.get("role", "user"), "system"), text)

    def tools(self, body: Json) -> Iterator[str]:
        return (name for name, _ in self.definitions(body))

    def definitions(self, body: Json) -> Iterator[tuple[str, Json]]:
        """Each tool on offer, by a name that includes its namespace."""
        yield from _named(body.get("tools") or ())
        for item in _items(body):
            if item.get("type") == "additional_tools":
                yield from _named(item["tools"])

    def effort(self, body: Json) -> str | None:
        effort: str | None = (body.get("reasoning") or {}).get("effort")
        return effort

    def response(self, reply: Spelled, body: Json) -> Json:
        usage = reply.usage
        reason = reply.stop and _INCOMPLETE.get(reply.stop, reply.stop)
        return {
            "id": fresh_id("resp"),
            "object": "response",
            "created_at": int(time.time()),
            "model": reply.model or body["model"],
            "status": "incomplete" if reason else "completed",
            "incomplete_details": {"reason": reason} if reason else None,
            "output": [_item(block) for block in reply.blocks],
            # Grok takes the effort that it logs from this echo.
            "reasoning": body.get("reasoning"),
            "usage": {
                "input_tokens": usage.input + usage.cached,
                "input_tokens_details": {"cached_tokens": usage.cached},
                "output_tokens": usage.output,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": usage.input + usage.cached + usage.output,
            },
        }

    def error_event(self, message: str, response: Json) -> Json:
        error = {"code": "server_error", "message": message}
        failed: Json = {**response, "status": "failed", "output": [], "usage": None, "error": error}
        return {"type": "response.failed", "response": failed, "sequence_number": 0}

    def events(self, response: Json) -> Iterator[Json]:
        for number, event in enumerate(_events(response)):
            yield {**event, "sequence_number": number}

    def finishes(self, message: Json) -> bool:
        ending = str(message.get("type") or message.get("status")).removeprefix("response.")
        return ending in ("completed", "incomplete")

    def usage(self, message: Json) -> Json | None:
        usage: Json | None = message.get("response", message).get("usage")
        return usage

    def tokens(self, usage: Json) -> int:
        parts = usage.get("input_tokens", 0) + usage.get("output_tokens", 0)
        return int(max(usage.get("total_tokens", 0), parts))

    def credentials(self, key: str) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"}


def _items(body: Json) -> list[Json]:
    items = body["input"]
    return [{"content": items}] if isinstance(items, str) else items


def _named(tools: Iterable[Json], prefix: str = "") -> Iterator[tuple[str, Json]]:
    for tool in tools:
        if tool["type"] == "namespace":
            yield from _named(tool["tools"], f"{prefix}{tool['name']}.")
        else:
            yield prefix + tool.get("name", tool["type"]), tool


def _item(block: Say | Think | Tool) -> Json:
    match block:
        case Say(text, phase=phase):
            return {
                "type": "message",
                "id": fresh_id("msg"),
                "role": "assistant",
                "status": "completed",
                "content": [{"type": "output_text", "text": text, "annotations": []}],
                **({"phase": phase} if phase else {}),
            }
        case Think(text):
            summary = [{"type": "summary_text", "text": text}]
            return {"type": "reasoning", "id": fresh_id("rs"), "summary": summary}
        case Tool():
            return _call(block)


def _call(tool: Tool) -> Json:
    if tool.name == "tool_search":  # It is a kind of item, not a function.
        return {
            "type": "tool_search_call",
            "id": fresh_id("tsc"),
            "call_id": fresh_id("call"),
            "status": "completed",
            "execution": "client",
            "arguments": tool.arguments,
        }
    call = {"call_id": fresh_id("call"), "name": tool.name, "status": "completed"}
    if tool.namespace:
        call["namespace"] = tool.namespace
    if isinstance(tool.arguments, str):
        return call | {"type": "custom_tool_call", "id": fresh_id("ctc"), "input": tool.arguments}
    arguments = json.dumps(tool.arguments, ensure_ascii=False)
    return call | {"type": "function_call", "id": fresh_id("fc"), "arguments": arguments}


def _events(response: Json) -> Iterator[Json]:
    opening: Json = {**response, "status": "in_progress", "output": [], "usage": None}
    yield {"type": "response.created", "response": opening}
    for index, item in enumerate(response["output"]):
        place = {"output_index": index}
        if item["type"] == "message":
            yield {"type": "response.output_item.added", **place, "item": item | {"content": []}}
            yield {
                "type": "response.output_text.delta",
                **place,
                "item_id": item["id"],
                "content_index": 0,
                "delta": item["content"][0]["text"],
                "logprobs": [],
            }
        elif item["type"] == "reasoning":
            yield {"type": "response.output_item.added", **place, "item": item | {"summary": []}}
            yield {
                "type": "response.reasoning_summary_text.delta",
                **place,
                "item_id": item["id"],
                "summary_index": 0,
                "delta": item["summary"][0]["text"],
            }
        yield {"type": "response.output_item.done", **place, "item": item}
    yield {"type": f"response.{response['status']}", "response": response}
