"""The HTTP side of a lab's model. Each CLI is served under its own name, as in `/codex/v1/...`."""

import asyncio
import json
import threading
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path

from aiohttp import web

from clivet import clis
from clivet.errors import CliError, ClivetError
from clivet.model import loop
from clivet.model.live import Live
from clivet.model.relay import Relay
from clivet.model.replies import Fail, Hold, Reply, Say, Tool, Verdict
from clivet.model.request import Request, since_last_reply
from clivet.model.script import Rule, default_reply, scripted_reply

MAX_REQUEST_BYTES = 256 * 2**20


class ModelServer:
    """Answers from `rules`, or from the vendors when live, and records what it was asked.

    It is also the lab's HTTP proxy, where it refuses everything.
    """

    def __init__(
        self,
        rules: Iterable[Rule],
        *,
        key: str,
        workspace: Path,
        hold: Callable[[str], Awaitable[None]],
        live: Live | None = None,
    ) -> None:
        self.rules = list(rules)
        """May be changed while the server runs."""
        self.requests: list[Request] = []
        self.refused: list[str] = []
        """The hosts that something in the lab tried to reach through the proxy."""
        self.errors: list[ClivetError] = []
        """Faults that make the cell an `error`, whatever its checks say."""
        self._key, self._workspace, self._hold = key, workspace, hold
        self._relay = Relay(live) if live else None
        self._arrived = threading.Condition()
        self._http, self._listener = loop.run(self._listen())
        self.origin = f"http://127.0.0.1:{self._listener.sockets[0].getsockname()[1]}"

    def url(self, cli: str) -> str:
        return f"{self.origin}/{cli}"

    @property
    def tokens(self) -> int:
        """What the vendors have charged for."""
        return self._relay.tokens if self._relay else 0

    def wait_for(self, wanted: Callable[[Request], object], timeout: float = 30) -> Request:
        """The first request, past or future, that `wanted` accepts."""
        with self._arrived:
            found = self._arrived.wait_for(
                lambda: next(filter(wanted, self.requests), None), timeout
            )
        if found is None:
            raise CliError(f"the model got no such request within {timeout:g} s")
        return found

    def close(self) -> None:
        loop.run(self._close())

    async def _listen(self) -> tuple[web.Server, asyncio.Server]:
        http = web.Server(self._handle, handler_cancellation=True, access_log=None)
        return http, await asyncio.get_running_loop().create_server(
            http, "127.0.0.1", 0, backlog=512
        )

    async def _close(self) -> None:
        self._listener.close()
        for connection in self._http.connections:
            connection.force_close()
        await self._http.shutdown(0.01)

    async def _handle(self, http: web.BaseRequest) -> web.StreamResponse:
        if not http.raw_path.startswith("/") or http.method == "CONNECT":
            self.refused.append(http.host)
            refusal = web.Response(status=403, text="A lab reaches nothing but its model.")
            refusal.force_close()
            return refusal
        cli, _, rest = http.path[1:].partition("/")
        if cli not in clis.NAMES:
            return web.Response(status=404)
        try:
            return await self._serve(cli, f"/{rest}", http.clone(client_max_size=MAX_REQUEST_BYTES))
        except ConnectionError:  # The CLI hung up, as it does on an interrupt.
            return web.Response()
        except Exception as error:
            fault = ClivetError(f"the model could not answer {cli}: {error!r}")
            self.errors.append(error if isinstance(error, ClivetError) else fault)
            return _failure(Fail(400, str(self.errors[-1])))

    async def _serve(self, cli: str, path: str, http: web.BaseRequest) -> web.StreamResponse:
        dialect = clis.dialect(cli)
        if self._relay and not any(self._key in value for value in http.headers.values()):
            return _failure(Fail(401, "This is not the lab's key."))
        if path != dialect.wire.path:
            resource = dialect.resource(path)
            return web.Response(status=404) if resource is None else web.json_response(resource)
        request = self._record(cli, http, await http.read())
        if self._relay:
            return await self._relay.forward(cli, path, http)
        reply: Reply | None = None
        if self.rules:
            reply = await asyncio.to_thread(scripted_reply, tuple(self.rules), request)
        late_gates = []
        while isinstance(reply, Hold):
            if reply.streaming:
                late_gates.append(reply.gate)
            else:
                await self._hold(reply.gate)
            reply = reply.then
        answer = _spelled_out(reply, request)
        if isinstance(answer, Fail):
            return _failure(answer)
        response = dialect.wire.response(answer, request.body)
        if not request.body.get("stream"):
            return web.json_response(response)
        first, *rest = dialect.wire.stream(response)
        headers = answer.headers if isinstance(answer, Say) else {}
        stream = web.StreamResponse(headers={"content-type": "text/event-stream", **headers})
        await stream.prepare(http)
        await stream.write(first)
        for gate in late_gates:
            await self._hold(gate)
        await stream.write_eof(b"".join(rest))
        return stream

    def _record(self, cli: str, http: web.BaseRequest, raw: bytes) -> Request:
        dialect, body = clis.dialect(cli), json.loads(raw)
        headers = {name.lower(): value for name, value in http.headers.items()}
        origin = dialect.classify(headers, body)
        if origin is None:
            raise CliError(
                f"{cli} sent a model request of an unknown kind, with the fields "
                f"{', '.join(body)} and the headers {', '.join(headers)}"
            )
        entries = tuple(dialect.wire.entries(body))
        request = Request(
            cli,
            *origin,
            model=body["model"],
            effort=dialect.wire.effort(body),
            tools=tuple(dialect.wire.tools(body)),
            entries=entries,
            news=dialect.since_abort(since_last_reply(entries)),
            workspace=self._workspace,
            headers=headers,
            body=body,
        )
        with self._arrived:
            self.requests.append(request)
            self._arrived.notify_all()
        return request


def _spelled_out(reply: Reply | None, request: Request) -> Say | Tool | Fail:
    """A reply in the CLI's own terms. Without one, the default for this kind of request."""
    dialect = clis.dialect(request.cli)
    if reply is None:
        if request.kind == "main":
            reply = default_reply(request)
        elif request.kind in ("reviewer", "classifier"):
            reply = Verdict(allow=True)
        else:
            reply = dialect.side_reply(request)
    if isinstance(reply, Verdict):
        return dialect.verdict(reply.allow, reply.reason, request)
    assert not isinstance(reply, Hold)
    return reply if isinstance(reply, Say | Tool | Fail) else dialect.tool(reply, request)


def _failure(fail: Fail) -> web.Response:
    kinds = {401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}
    kind = kinds.get(fail.status, "api_error" if fail.status >= 500 else "invalid_request_error")
    body = {"type": "error", "error": {"type": kind, "message": fail.message}}
    return web.json_response(body, status=fail.status)
