"""A minimal MCP server for tools that take strings and return text.

Codex waits for it before each first turn, so it imports almost nothing.
"""

import json
lazy from collections.abc import Callable, Iterable, Mapping, Sequence
lazy from typing import Any, BinaryIO

from clivet_runtime import __version__
from clivet_runtime.errors import DispatchError

type Json = dict[str, Any]

# Listing and calling text tools is the same in all of these. The newest is first.
PROTOCOLS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
PARSE_ERROR, INVALID_REQUEST, NO_SUCH_METHOD, INVALID_PARAMS = -32700, -32600, -32601, -32602


class Tool:
    """`arguments` describes each of its required strings. `call` takes them and the `_meta`."""

    def __init__(
        self,
        name: str,
        description: str,
        arguments: Mapping[str, str],
        call: Callable[[Json, Json], str],
        *,
        read_only: bool = False,
        hidden: bool = False,
    ) -> None:
        self.name, self.description, self.arguments = name, description, arguments
        self.call, self.read_only, self.hidden = call, read_only, hidden

    def listing(self) -> Json:
        properties = {
            name: {"type": "string", "description": text} for name, text in self.arguments.items()
        }
        return {
            "name": self.name,
            "description": self.description,
            "inputSchema": {"type": "object", "properties": properties, "required": [*properties]},
            "annotations": {
                "readOnlyHint": self.read_only,
                "destructiveHint": False,
                "openWorldHint": False,
            },
            "_meta": {"ui": {"visibility": ["app"]}} if self.hidden else {},
        }


def serve(tools: Sequence[Tool], lines: Iterable[bytes], out: BinaryIO) -> None:
    """Answer requests, one to a line, until the client closes its end."""
    for line in lines:
        if line.strip() and (response := respond(tools, line)):
            out.write(json.dumps({"jsonrpc": "2.0", **response}).encode() + b"\n")
            out.flush()


def respond(tools: Sequence[Tool], line: bytes) -> Json | None:
    try:
        message = json.loads(line)
    except ValueError, RecursionError:
        return {"id": None, **_error(PARSE_ERROR, "not JSON")}
    if not isinstance(message, dict):
        return {"id": None, **_error(INVALID_REQUEST, "not a JSON object")}
    if "id" not in message or "method" not in message:
        return None
    return {"id": message["id"], **_outcome(tools, message["method"], _field(message, "params"))}


def _outcome(tools: Sequence[Tool], method: object, params: Json) -> Json:
    match method:
        case "initialize":
            asked = params.get("protocolVersion")
            result: Json = {
                "protocolVersion": asked if asked in PROTOCOLS else PROTOCOLS[0],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "dispatch", "version": __version__},
            }
            return {"result": result}
        case "ping":
            return {"result": {}}
        case "tools/list":
            return {"result": {"tools": [tool.listing() for tool in tools]}}
        case "tools/call":
            for tool in tools:
                if tool.name == params.get("name"):
                    return {"result": _call(tool, params)}
            return _error(INVALID_PARAMS, f"no tool named {params.get('name')!r}")
    return _error(NO_SUCH_METHOD, f"no method named {method!r}")


def _call(tool: Tool, params: Json) -> Json:
    """Run a tool. Its failures are results, because only those reach the model."""
    arguments = _field(params, "arguments")
    try:
        for name in tool.arguments:
            if not isinstance(arguments.get(name), str):
                raise DispatchError(f"{tool.name} needs the string argument {name!r}")
        text, failed = tool.call(arguments, _field(params, "_meta")), False
    except (DispatchError, OSError) as error:
        text, failed = str(error), True
    return {"content": [{"type": "text", "text": text}], "isError": failed}


def _field(message: Json, name: str) -> Json:
    value = message.get(name)
    return value if isinstance(value, dict) else {}


def _error(code: int, message: str) -> Json:
    return {"error": {"code": code, "message": message}}
