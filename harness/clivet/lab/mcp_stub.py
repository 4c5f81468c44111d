"""An MCP server whose tools give set answers and leave a trace. A script, on the stdlib alone.

Each call appends `TOOL ran with ARGUMENTS` to the trace file, which is also the default answer.
With a third argument, a port, it serves streamable HTTP in place of its standard streams.
"""

import itertools
import json
import sys
from collections.abc import Callable
from typing import Any
lazy import queue
lazy from http import server as http

Json = dict[str, Any]
Ask = Callable[[Json], Json]
"""Sends the client a request, and gives its answer."""

_OWN_KEYS = ("result", "elicit")
_ids = itertools.count(1)


class Stub:
    def __init__(self, tools: list[Json], trace: str) -> None:
        self._tools, self._trace = {tool["name"]: tool for tool in tools}, trace

    def answer(self, message: Json, ask: Ask) -> Json:
        params, reply = message.get("params") or {}, {"jsonrpc": "2.0", "id": message["id"]}
        match message["method"]:
            case "initialize":
                result = {
                    "protocolVersion": params["protocolVersion"],
                    "capabilities": {"tools": {}},
                    "serverInfo": {"name": "stub", "version": "1"},
                }
            case "ping":
                result = {}
            case "tools/list":
                result = {"tools": [_listed(tool) for tool in self._tools.values()]}
            case "tools/call" if params["name"] in self._tools:
                result = self._call(self._tools[params["name"]], params.get("arguments") or {}, ask)
            case _:
                return reply | {"error": {"code": -32601, "message": "Method not found"}}
        return reply | {"result": result}

    def _call(self, tool: Json, arguments: Json, ask: Ask) -> Json:
        line = f"{tool['name']} ran with {json.dumps(arguments, ensure_ascii=False)}"
        if "elicit" in tool:
            request = {"jsonrpc": "2.0", "id": f"ask-{next(_ids)}", "method": "elicitation/create"}
            answer = ask(request | {"params": tool["elicit"]})
            told = answer.get("result") or {"error": answer.get("error")}
            line += f" and was told {json.dumps(told, ensure_ascii=False)}"
        with open(self._trace, "a", encoding="utf-8") as file:
            print(line, file=file)
        result: Json = tool.get("result") or {"content": [{"type": "text", "text": line}]}
        return result


def _listed(tool: Json) -> Json:
    defaults = {"description": "A stub.", "inputSchema": {"type": "object", "properties": {}}}
    return defaults | {key: value for key, value in tool.items() if key not in _OWN_KEYS}


def _is_request(message: Json) -> bool:
    return "id" in message and "method" in message


def over_stdio(stub: Stub) -> None:
    messages, answers = map(json.loads, sys.stdin.buffer), {}

    def take(message: Json) -> None:
        if _is_request(message):
            print(json.dumps(stub.answer(message, ask)), flush=True)
        elif "id" in message:
            answers[message["id"]] = message

    def ask(request: Json) -> Json:
        print(json.dumps(request), flush=True)
        while request["id"] not in answers:
            take(next(messages))
        answer: Json = answers.pop(request["id"])
        return answer

    for message in messages:
        take(message)


def over_http(stub: Stub, port: int) -> None:
    waiting: dict[str, queue.SimpleQueue[Json]] = {}

    class Handler(http.BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            message = json.loads(self.rfile.read(int(self.headers["content-length"])))
            self.send_response(200 if _is_request(message) else 202)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            if _is_request(message):
                self._emit(stub.answer(message, self._ask))
            elif message.get("id") in waiting:
                waiting[message["id"]].put(message)

        def do_GET(self) -> None:
            self.send_error(405 if self.path == "/mcp" else 404)

        def _ask(self, request: Json) -> Json:
            waiting[request["id"]] = queue.SimpleQueue()
            self._emit(request)
            return waiting[request["id"]].get()

        def _emit(self, message: Json) -> None:
            self.wfile.write(f"data: {json.dumps(message)}\n\n".encode())

    http.ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever()


if __name__ == "__main__":
    served = Stub(json.loads(sys.argv[1]), sys.argv[2])
    over_http(served, int(sys.argv[3])) if sys.argv[3:] else over_stdio(served)
