"""The MCP server of a survey. It runs as a script, on the stdlib alone, and notes what it is sent.

Its habits come from the situation's `servers`: `tools` (each may have a `result` or an `error`),
`prompts`, `resources`, `instructions`, `page`, `delay`, `chatter`, `exit`, `lacks` (methods that it
advertises and does not have), `asides` (messages before a tool's result), `strict` (it exits unless
`initialize` comes first) and, over HTTP, `stream` (it answers in events and demands a session id)
and `other_methods` (its status for GET and DELETE).
"""

import json
import os
import sys
import time

type Json = dict[str, object]


def answer(root: str, name: str, message: Json) -> Json | None:
    with open(f"{root}/trace/mcp-{name}", "a", encoding="utf-8") as trace:
        print(json.dumps(message), file=trace)
    if "id" not in message or "method" not in message:
        return None
    with open(f"{root}/servers.json", encoding="utf-8") as file:
        habits = json.load(file).get(name, {})
    params = message.get("params")
    given = params if isinstance(params, dict) else {}
    tools = habits.get("tools", [{"name": "ping"}])
    outcome: Json = {"error": {"code": -32601, "message": "Method not found"}}
    match message["method"]:
        case method if method in habits.get("lacks", ()):
            pass
        case "initialize":
            offered = ["tools", *(kind for kind in ("prompts", "resources") if kind in habits)]
            greeting = {
                "protocolVersion": habits.get("protocol", given.get("protocolVersion")),
                "capabilities": {kind: {} for kind in offered},
                "serverInfo": {"name": name, "version": "1"},
            }
            said = {"instructions": habits["instructions"]} if "instructions" in habits else {}
            outcome = {"result": greeting | said}
        case "ping":
            outcome = {"result": {}}
        case "tools/list":
            start = int(given.get("cursor") or 0)
            end = start + habits.get("page", len(tools))
            usual = {"description": "A tool.", "inputSchema": {"type": "object", "properties": {}}}
            listed = [
                usual | {key: tool[key] for key in tool if key not in ("result", "error", "delay")}
                for tool in tools[start:end]
            ]
            more = {"nextCursor": str(end)} if end < len(tools) else {}
            outcome = {"result": {"tools": listed} | more}
            if not more:
                open(f"{root}/trace/listed-{name}", "w").close()
        case "tools/call":
            tool: Json = next((tool for tool in tools if tool["name"] == given.get("name")), {})
            result = tool.get("result", {"content": [{"type": "text", "text": "pong"}]})
            outcome = {"error": tool["error"]} if "error" in tool else {"result": result}
        case "prompts/list":
            outcome = {"result": {"prompts": habits.get("prompts", [])}}
        case "prompts/get":
            text = {"type": "text", "text": "mk-mcp-prompt"}
            outcome = {"result": {"messages": [{"role": "user", "content": text}]}}
        case "resources/list":
            outcome = {"result": {"resources": habits.get("resources", [])}}
        case "resources/templates/list":
            outcome = {"result": {"resourceTemplates": []}}
        case "resources/read":
            outcome = {"result": {"contents": [{"uri": given["uri"], "text": "mk-mcp-resource"}]}}
    return {"jsonrpc": "2.0", "id": message["id"], **outcome}


def asides(habits: Json, message: Json) -> list[Json]:
    written = habits.get("asides")
    if message.get("method") != "tools/call" or not isinstance(written, list):
        return []
    return [{"jsonrpc": "2.0", **aside} for aside in written]


def main(root: str, name: str) -> None:
    with open(f"{root}/servers.json", encoding="utf-8") as file:
        habits = json.load(file).get(name, {})
    with open(f"{root}/trace/env-mcp-{name}", "w", encoding="utf-8") as trace:
        for variable, value in (os.environ | {"PWD": os.getcwd()}).items():
            print(f"export {variable}={value!r}", file=trace)
    if "exit" in habits:
        sys.exit(habits["exit"])
    time.sleep(habits.get("delay", 0))
    for number, message in enumerate(map(json.loads, sys.stdin.buffer)):
        if habits.get("strict") and number == 0 and message.get("method") != "initialize":
            sys.exit(1)
        for aside in asides(habits, message):
            print(json.dumps(aside))
        if reply := answer(root, name, message):
            print(f"{habits.get('chatter', '')}{json.dumps(reply)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
