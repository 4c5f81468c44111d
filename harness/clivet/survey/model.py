"""The server of one situation: its model, MCP servers, hooks, collector and refusing proxy."""

import asyncio
import contextlib
import json
import re
import socket
import time
from typing import Any

import msgspec
from aiohttp import web

from clivet.model.dialect import Dialect
from clivet.model.replies import Response, Say, Spelled, Think, Tool, Usage
from clivet.model.request import Kind, Request
from clivet.model.wire import fresh_id
from clivet.survey import mcp_server
from clivet.survey.patience import traces
from clivet.survey.place import Place
from clivet.survey.plan import Json, Step
from clivet.survey.scripts import Script, Scripts, Seen, conversation, spoken

_SUMMARY = "mk-summary-of-the-conversation"
_NO_PROMPTS = ("assistant", "tool result", "tools")
_LARGEST_BYTES = 64 * 2**20
_ERRORS = {401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}


class Model:
    def __init__(self, place: Place, dialect: Dialect) -> None:
        self.scripts = Scripts(place)
        self.others: list[tuple[str, Seen]] = []
        """The requests that belong to no script, each with its kind."""
        self.paths: set[str] = set()
        self.hosts: set[str] = set()
        self.telemetry: list[bytes] = []
        self.faults: list[str] = []
        self.heard = time.monotonic()
        self._place, self._dialect = place, dialect
        self._http = web.Server(self._handle, handler_cancellation=True, access_log=None)
        self._socket = socket.create_server(("127.0.0.1", 0))
        self._listener: asyncio.Server | None = None
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}"

    async def open(self) -> None:
        loop = asyncio.get_running_loop()
        self._listener = await loop.create_server(self._http, sock=self._socket)

    async def close(self) -> None:
        if self._listener:
            self._listener.close()
            self._listener.close_clients()
            await self._http.shutdown(0.01)
        self._socket.close()

    async def _handle(self, http: web.BaseRequest) -> web.StreamResponse:
        if not http.raw_path.startswith("/") or http.method == "CONNECT":
            self.hosts.add(http.host)
            refusal = web.Response(status=403, text="A survey reaches nothing but its own server.")
            refusal.force_close()
            return refusal
        try:
            return await self._serve(http.clone(client_max_size=_LARGEST_BYTES))
        except ConnectionError:  # The CLI hung up, as it does on an interrupt.
            return web.Response()
        except Exception as error:
            self.faults.append(f"the survey could not answer {http.path}: {error!r}")
            return web.Response(status=400)

    async def _serve(self, http: web.BaseRequest) -> web.StreamResponse:
        raw = await http.read()
        headers = {name.lower(): value for name, value in http.headers.items()}
        match http.path.split("/")[1:]:
            case ["mcp", name]:
                return await self._serve_mcp(name, http.method, headers, raw)
            case ["otel", *_]:
                self.telemetry.append(raw)
                return web.json_response({})
            case ["hook", name]:
                (self._place.trace / f"hook-{fresh_id('')}-{name}").write_bytes(raw)
                return web.json_response({})
        upgrade = f" ({headers['upgrade']})" if "upgrade" in headers else ""
        self.paths.add(f"{http.method} {http.path_qs}{upgrade}")
        if upgrade:
            return web.Response(status=426)  # As a gateway that speaks plain HTTP does.
        for ending, resource in self._place.habits.resources.items():
            if http.path.endswith(ending):
                return web.json_response(self._place.filled(resource))
        body: Any = None
        with contextlib.suppress(msgspec.DecodeError):
            body = msgspec.json.decode(raw)
        if not isinstance(body, dict) or not conversation(body):
            return web.Response(status=404)
        return await self._serve_model(http, Seen(http.path_qs, headers, body, raw))

    async def _serve_mcp(self, name: str, method: str, headers: Json, raw: bytes) -> web.Response:
        habits = self._place.situation.servers.get(name, {})
        if method != "POST":
            return web.Response(status=habits.get("other_methods", 405))
        headers.pop("content-length", None)
        message = json.loads(raw) | {"headers": headers}
        session = {"mcp-session-id": name} if habits.get("stream") else {}
        if message.get("method") == "initialize":
            await asyncio.sleep(habits.get("delay", 0))
        elif not session.items() <= headers.items():
            return web.Response(status=400, text="No valid session ID")
        reply = mcp_server.answer(str(self._place.root), name, message)
        if reply is None:
            return web.Response(status=202)
        if not session:
            return web.json_response(reply)
        messages = [*mcp_server.asides(habits, message), reply]
        events = "".join(f"event: message\r\ndata: {json.dumps(m)}\r\n\r\n" for m in messages)
        return web.Response(
            text=f": ping\r\n\r\n{events}", content_type="text/event-stream", headers=session
        )

    async def _serve_model(self, http: web.BaseRequest, seen: Seen) -> web.StreamResponse:
        kind, script = self._kind(seen), None
        if kind == "main":
            said = (text for role, text in spoken(seen.body) if role not in _NO_PROMPTS)
            script = self.scripts.of(seen, said)
        if script is None:
            self.others.append((kind, seen))
            return await self._send(http, seen, Response([self._side_reply(kind, seen)]))
        self.heard = time.monotonic()
        step = self.scripts.advance(script, seen)
        self._place.leave_trace(f"asked-{script.name}")
        await traces(self._place, step.after)
        if step.hang:
            self._place.leave_trace(f"hanging-{script.name}")
            await asyncio.Future()
        try:
            if step.fail:
                name = _ERRORS.get(step.fail, "api_error" if step.fail >= 500 else None)
                error = {"type": name or "invalid_request_error", "message": step.message}
                body = {"type": "error", "error": error}
                return web.json_response(body, status=step.fail, headers=step.headers)
            return await self._send(http, seen, *self._reply(script, step))
        finally:
            self.heard = time.monotonic()
            if script.done:
                self._place.leave_trace(f"done-{script.name}")

    def _kind(self, seen: Seen) -> Kind:
        """A hint only: what a version labels in an unknown way is taken for the conversation."""
        with contextlib.suppress(LookupError, TypeError, ValueError):
            origin = self._dialect.classify(seen.headers, seen.body)
            if origin and origin.kind != "main":
                return origin.kind
        if re.search(self._place.habits.compaction, json.dumps(conversation(seen.body)[-2:])):
            return "compaction"
        return "main" if any(self._dialect.wire.tools(seen.body)) else "side"

    def _side_reply(self, kind: Kind, seen: Seen) -> Say:
        if kind == "compaction":
            self.scripts.after_compaction(_SUMMARY)
            self._place.leave_trace("compacted")
            return Say(f"<summary>\n{_SUMMARY}. {'Nothing else happened. ' * 40}\n</summary>")
        if kind in ("reviewer", "classifier"):
            entries = tuple(self._dialect.wire.entries(seen.body))
            request = Request(
                cli="",
                kind=kind,
                session=None,
                parent=None,
                model="",
                effort=None,
                tools=(),
                entries=entries,
                news=entries,
                workspace=self._place.work,
                headers=seen.headers,
                body=seen.body,
            )
            return self._dialect.verdict(True, "It is harmless.", request)
        return Say('{"title": "A survey"}' if kind == "title" else '{"ok": true}')

    def _reply(self, script: Script, step: Step) -> tuple[Spelled, Script, Json | None]:
        blocks: list[Say | Think | Tool] = [Think(step.think)] if step.think else []
        if step.say:
            blocks.append(Say(self._place.filled(step.say)))
        item = None
        for made in script.open:
            call = self.scripts.spelled(script, made.step)
            blocks.append(Tool(call.tool, call.input, call.namespace, flagged=made.step.flagged))
            item = call.item
        if step.say and not (step.cut or step.error):
            script.cue = step.say
        reply = Response(
            blocks, step.stop, Usage(step.tokens), None, None, step.headers, step.cut, step.error
        )
        return reply, script, item

    async def _send(
        self,
        http: web.BaseRequest,
        seen: Seen,
        reply: Spelled,
        script: Script | None = None,
        item: Json | None = None,
    ) -> web.StreamResponse:
        wire = self._dialect.wire
        response = wire.response(reply, {"model": "unnamed"} | seen.body)
        if script and script.open:
            calls = (response.get("content") or response["output"])[-len(script.open) :]
            for made, call in zip(script.open, calls, strict=True):
                script.cue = made.id = call.get("call_id") or call["id"]
                if item:
                    call.clear()
                    call.update(item, call_id=made.id)
        if not seen.body.get("stream"):
            return web.json_response(response)
        broken = reply.cut or reply.error
        stream = web.StreamResponse(headers={"content-type": "text/event-stream", **reply.headers})
        await stream.prepare(http)
        sent = b"".join(wire.broken_stream(response, reply) if broken else wire.stream(response))
        for old, new in script.steps[script.position - 1].respell.items() if script else ():
            sent = re.sub(old.encode(), new.encode(), sent)
        await stream.write(sent)
        if reply.cut and http.transport:
            http.transport.close()
        else:
            await stream.write_eof()
        return stream
