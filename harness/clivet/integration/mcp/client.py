"""Asks an MCP server for its tools, with no CLI in between."""

import asyncio
import itertools
import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

lazy import aiohttp

from clivet.errors import ClivetError
from clivet_runtime import __version__
from clivet_runtime.system import processes

Json = dict[str, Any]
Send = Callable[[Json], Awaitable[Json]]
"""Sends a message, and gives the answer if it is a request."""

_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "clivet", "version": __version__},
}
_MOST_PAGES = 1000


def over_stdio(argv: Sequence[str], env: Mapping[str, str], timeout: float | None) -> list[Json]:
    return asyncio.run(_over_stdio(argv, env, timeout))


def over_http(url: str, headers: Mapping[str, str], timeout: float | None) -> list[Json]:
    try:
        return asyncio.run(_over_http(url, dict(headers), timeout))
    except (aiohttp.ClientError, ValueError) as error:
        raise ClivetError(f"the server does not answer as MCP over HTTP: {error}") from None


async def _tools(send: Send, timeout: float | None) -> list[Json]:
    ids = itertools.count(1)

    async def call(method: str, params: Json) -> Json:
        answer = await send({"jsonrpc": "2.0", "id": next(ids), "method": method, "params": params})
        if not isinstance(result := answer.get("result"), dict):
            raise ClivetError(f"the server refused {method}: {json.dumps(answer.get('error'))}")
        return result

    tools: list[Json] = []
    try:
        async with asyncio.timeout(timeout):
            await call("initialize", _HELLO)
            await send({"jsonrpc": "2.0", "method": "notifications/initialized"})
            params: Json = {}
            for _ in range(_MOST_PAGES):
                page = await call("tools/list", params)
                tools += _checked(page.get("tools"))
                if not page.get("nextCursor"):
                    return tools
                params = {"cursor": page["nextCursor"]}
    except TimeoutError:
        raise ClivetError(f"the server listed no tools within {timeout:g} s") from None
    raise ClivetError(f"the server's list of tools has over {_MOST_PAGES} pages")


def _checked(tools: Any) -> list[Json]:
    if isinstance(tools, list) and all(
        isinstance(tool, dict) and isinstance(tool.get("name"), str) for tool in tools
    ):
        return tools
    raise ClivetError("the server's answer to tools/list is not a list of named tools")


def _answer_to(request: Json, data: bytes) -> Json | None:
    """The CLIs pass over a line that is not a message, such as a banner."""
    try:
        message = json.loads(data)
    except ValueError:
        return None
    is_answer = isinstance(message, dict) and "method" not in message
    return message if is_answer and message.get("id") == request["id"] else None


async def _over_stdio(
    argv: Sequence[str], env: Mapping[str, str], timeout: float | None
) -> list[Json]:
    try:
        server = await processes.start(argv, Path.cwd(), env)
    except OSError as error:
        raise ClivetError(f"{argv[0]} cannot be run: {error.strerror}") from None
    complaints = asyncio.create_task(server.stderr.read())

    async def send(message: Json) -> Json:
        server.stdin.write(json.dumps(message).encode() + b"\n")
        if "id" not in message:
            return {}
        async for line in server.stdout:
            if answer := _answer_to(message, line):
                return answer
        code, said = await server.stop(), (await complaints).decode(errors="replace").strip()
        raise ClivetError(f"the server exited with {code} before it answered\n{said[-2000:]}")

    try:
        return await _tools(send, timeout)
    finally:
        await server.stop()
        await complaints


async def _over_http(url: str, headers: dict[str, str], timeout: float | None) -> list[Json]:
    headers |= {"accept": "application/json, text/event-stream"}

    async def send(message: Json) -> Json:
        async with http.post(url, json=message, headers=headers, raise_for_status=True) as reply:
            if session := reply.headers.get("mcp-session-id"):
                headers["mcp-session-id"] = session
            if "id" not in message:
                return {}
            if reply.content_type != "text/event-stream":
                answer = _answer_to(message, await reply.read())
            else:
                answer = await _from_events(message, reply.content)
        if answer is None:
            raise ValueError(f"its reply to {message['method']} is no JSON-RPC answer")
        if message["method"] == "initialize":
            headers["mcp-protocol-version"] = str(answer.get("result", {}).get("protocolVersion"))
        return answer

    async with aiohttp.ClientSession(read_bufsize=1 << 26) as http:
        return await _tools(send, timeout)


async def _from_events(request: Json, lines: aiohttp.StreamReader) -> Json | None:
    data = b""
    async for line in lines:
        if line.startswith(b"data:"):
            data += line.removeprefix(b"data:")
        elif not line.strip():
            if answer := _answer_to(request, data):
                return answer
            data = b""
    return None
