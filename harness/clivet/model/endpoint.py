"""The HTTP side of a lab's model. Each CLI is served under its own name, as in `/codex/v1/...`."""

import asyncio
import json
import socket
from collections.abc import Awaitable, Callable, Mapping
from typing import Protocol

from aiohttp import web

from clivet.errors import ClivetError
from clivet.model.dialect import Dialect
from clivet.model.live import Live
from clivet.model.relay import Relay
from clivet.model.replies import Fail, Spelled
from clivet.model.request import Request

MAX_REQUEST_BYTES = 256 * 2**20

_ACCEPT_STEPS = 8  # Turns of the loop. From a waiting connection to its handler takes four.


class Model(Protocol):
    """What an endpoint serves."""

    dialects: Mapping[str, Dialect]
    key: str
    live: Live | None
    hold: Callable[[str], Awaitable[None]]
    refused: list[str]
    unanswered: list[bytes]
    failures: list[ClivetError]

    def record(self, cli: str, sent: Mapping[str, str], raw: bytes) -> Request: ...

    async def answer(self, request: Request) -> tuple[Spelled | Fail, list[str]]: ...


class Endpoint:
    """It is also the lab's HTTP proxy, where it refuses everything."""

    def __init__(self, model: Model) -> None:
        self.relay = Relay(model.live) if model.live else None
        self._model = model
        self._http = web.Server(self._handle, handler_cancellation=True, access_log=None)

    async def open(self, listener: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        self._listener = await loop.create_server(self._http, sock=listener, backlog=512)

    async def close(self) -> None:
        # asyncio leaks a connection that it is half-way through accepting when its server closes.
        for _ in range(_ACCEPT_STEPS):
            await asyncio.sleep(0)
        self._listener.close()
        for connection in self._http.connections:
            connection.force_close()
        await self._http.shutdown(0.01)

    async def _handle(self, http: web.BaseRequest) -> web.StreamResponse:
        if not http.raw_path.startswith("/") or http.method == "CONNECT":
            self._model.refused.append(http.host)
            refusal = web.Response(status=403, text="A lab reaches nothing but its model.")
            refusal.force_close()
            return refusal
        cli, _, rest = http.path[1:].partition("/")
        if cli not in self._model.dialects:
            return web.Response(status=404)
        try:
            return await self._serve(cli, f"/{rest}", http.clone(client_max_size=MAX_REQUEST_BYTES))
        except ConnectionError:  # The CLI hung up, as it does on an interrupt.
            return web.Response()
        except Exception as error:
            fault = ClivetError(f"the model could not answer {cli}: {error!r}")
            self._model.failures.append(error if isinstance(error, ClivetError) else fault)
            return _failure(Fail(400, str(self._model.failures[-1])))

    async def _serve(self, cli: str, path: str, http: web.BaseRequest) -> web.StreamResponse:
        dialect = self._model.dialects[cli]
        if self.relay and not any(self._model.key in value for value in http.headers.values()):
            return _failure(Fail(401, "This is not the lab's key."))
        if path != dialect.wire.path:
            if body := await http.read():
                self._model.unanswered.append(body)
            named = self._model.live and self._model.live.gateway.model
            resource = dialect.resource(path, [named] if named else dialect.models)
            return web.Response(status=404) if resource is None else web.json_response(resource)
        request = self._model.record(cli, http.headers, await http.read())
        if self.relay:
            return await self.relay.forward(request, http)
        answer, late_gates = await self._model.answer(request)
        if isinstance(answer, Fail):
            return _failure(answer)
        response = dialect.wire.response(answer, request.body)
        broken = answer.cut is not None or answer.error is not None
        if request.body.get("stream"):
            wire, kind = dialect.wire, "text/event-stream"
            first, *rest = wire.broken_stream(response, answer) if broken else wire.stream(response)
        elif answer.error is not None:
            return _failure(Fail(500, answer.error))
        elif broken:
            first, rest, kind = json.dumps(response).encode()[:-1], [], "application/json"
        else:
            return web.json_response(response, headers=answer.headers)
        stream = web.StreamResponse(headers={"content-type": kind, **answer.headers})
        await stream.prepare(http)
        await stream.write(first)
        for gate in late_gates:
            await self._model.hold(gate)
        if broken and answer.error is None:
            await stream.write(b"".join(rest))
            _hang_up(http)
        else:
            await stream.write_eof(b"".join(rest))
        return stream


def _hang_up(http: web.BaseRequest) -> None:
    """Close the connection once what was written is out, leaving the response unfinished."""
    if http.transport:
        http.transport.close()


def _failure(fail: Fail) -> web.Response:
    if isinstance(fail.body, str):
        return web.Response(body=fail.body.encode(), status=fail.status, headers=fail.headers)
    kinds = {401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}
    kind = kinds.get(fail.status, "api_error" if fail.status >= 500 else "invalid_request_error")
    usual = {"type": "error", "error": {"type": kind, "message": fail.message}}
    response = web.json_response(usual if fail.body is None else fail.body, status=fail.status)
    response.headers.update(fail.headers)
    return response
