"""An MCP server with one tool, which stands in for your own."""

import json
import os
import sys

TOOL = {
    "name": "count_stock",
    "description": "Says how many of an item are in stock.",
    "inputSchema": {"type": "object", "properties": {"item": {"type": "string"}}},
    "annotations": {"readOnlyHint": True},  # Without it, Codex asks before each call.
}


def answer(method, params):
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "shop", "version": "1"}}
        return {"result": {"protocolVersion": params["protocolVersion"], **about}}
    if method == "tools/list":
        return {"result": {"tools": [TOOL]}}
    if method == "tools/call":
        text = f"{params['arguments']['item']}: {os.environ['STOCK']}"
        return {"result": {"content": [{"type": "text", "text": text}]}}
    return {"error": {"code": -32601, "message": "No such method"}}


for request in map(json.loads, sys.stdin):
    if "id" in request:
        reply = answer(request["method"], request.get("params"))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
