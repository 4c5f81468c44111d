"""An MCP server whose tools do nothing but leave a trace. It runs as a script, on the stdlib alone.

Each call appends a line to the trace file and answers `TOOL ran with ARGUMENTS`.
"""

import json
import sys
from typing import Any


def answer(message: dict[str, Any], tools: list[dict[str, Any]], trace: str) -> dict[str, Any]:
    params = message.get("params") or {}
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
            defaults = {
                "description": "A stub.",
                "inputSchema": {"type": "object", "properties": {}},
            }
            result = {"tools": [defaults | tool for tool in tools]}
        case "tools/call":
            arguments = json.dumps(params.get("arguments") or {}, ensure_ascii=False)
            line = f"{params['name']} ran with {arguments}"
            with open(trace, "a", encoding="utf-8") as file:
                print(line, file=file)
            result = {"content": [{"type": "text", "text": line}]}
        case _:
            return {"error": {"code": -32601, "message": "Method not found"}}
    return {"result": result}


def main() -> None:
    tools, trace = json.loads(sys.argv[1]), sys.argv[2]
    for message in map(json.loads, sys.stdin.buffer):
        if "id" in message and "method" in message:
            reply = {"jsonrpc": "2.0", "id": message["id"], **answer(message, tools, trace)}
            print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
