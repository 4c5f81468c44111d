"""Passes a request on to a real model, and its answer back as it was, faults included."""

import time
from urllib.parse import urlsplit

import aiohttp
from aiohttp import web

from clivet.errors import ClivetError
from clivet.model.faults import Attempt, Attempts, Rejection
from clivet.model.live import Live
from clivet.model.reading import BYTES_PER_TOKEN, Reading
from clivet.model.rejection import is_rejection, rejected_field
from clivet.model.request import Request

# These are about one connection, or about an encoding that is undone on the way.
_PER_HOP = frozenset(
    ["connection", "content-encoding", "content-length", "keep-alive", "transfer-encoding"]
)
_NOT_SENT = _PER_HOP | {"accept-encoding", "authorization", "host", "x-api-key"}
_NOT_RETURNED = _PER_HOP | {"location", "set-cookie"}  # They lead, or let, a lab past the relay.
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_ERROR_BYTES = 2**16


class Relay:
    def __init__(self, live: Live) -> None:
        self.live = live
        self.tokens = 0
        self.attempts = Attempts()

    async def forward(self, request: Request, http: web.BaseRequest) -> web.StreamResponse:
        """Raise `ClivetError` for a fault that no retry can mend, so that the CLI stops."""
        live, cli = self.live, request.cli
        if live.spent:
            raise ClivetError(live.spent)
        url = live.endpoint(cli) + live.dialects[cli].wire.path
        headers = {k: v for k, v in http.headers.items() if k.lower() not in _NOT_SENT}
        attempt = self.attempts.begin(request)
        try:
            async with (
                aiohttp.ClientSession(
                    trust_env=urlsplit(url).hostname not in _LOOPBACK,
                    timeout=aiohttp.ClientTimeout(sock_connect=30),
                ) as session,
                session.post(
                    url,
                    params=http.query,
                    headers=headers | live.credentials(cli),
                    data=await http.read(),
                    allow_redirects=False,
                ) as answer,
            ):
                live.reached.add(cli)
                if answer.status < 300:
                    return await self._stream(attempt, http, answer)
                return await self._error(attempt, answer)
        except aiohttp.ClientError as error:
            if http.transport is None or http.transport.is_closing():
                return web.Response()  # The CLI hung up, as it does on an interrupt.
            unreachable = isinstance(error, aiohttp.ClientConnectorError)
            what = "cannot be reached" if unreachable else "broke off its answer"
            attempt.fault = ClivetError(self._wording(cli, what, str(error)))
            if unreachable and cli not in live.reached:
                raise attempt.fault from error
            http.transport.close()
            return web.Response()
        finally:
            attempt.fault, attempt.waiting_since = attempt.standing, None

    async def _error(self, attempt: Attempt, answer: aiohttp.ClientResponse) -> web.Response:
        request, status, body = attempt.request, answer.status, await answer.read()
        whole = self.live.without_keys(body.decode(errors="surrogateescape"))
        text = body[:_ERROR_BYTES].decode(errors="replace")
        message = self._wording(request.cli, f"answered {status}", text)
        attempt.fault = ClivetError(message)
        if is_rejection(status, text):
            field = rejected_field(text, request.headers, request.body)
            # A vendor that names no field is as likely to object to the account.
            if field or self.live.custom_endpoint(request.cli):
                attempt.fault = Rejection(message, field)
        if status == attempt.status == 401:  # A CLI would go on trying the key for minutes.
            raise ClivetError(message)
        attempt.status = status
        body = whole.encode(errors="surrogateescape")
        return web.Response(status=status, body=body, headers=self._returned(answer))

    async def _stream(
        self, attempt: Attempt, http: web.BaseRequest, answer: aiohttp.ClientResponse
    ) -> web.StreamResponse:
        cli = attempt.request.cli
        streamed = bool(attempt.request.body.get("stream"))
        reading = Reading(self.live.dialects[cli].wire, streamed=streamed)
        attempt.fault = attempt.status = None
        if answer.content_type == "text/html":  # A CLI may hang up without reading it.
            attempt.fault = ClivetError(self._wording(cli, "gave no whole answer", "a web page"))
        sent = len(await http.read())
        response = web.StreamResponse(status=answer.status, headers=self._returned(answer))
        try:
            await response.prepare(http)
            async for chunk in answer.content.iter_any():
                attempt.waiting_since = time.monotonic()
                reading.feed(chunk)  # First, since the CLI may hang up as soon as it has this.
                if reading.failure:
                    wording = self._wording(cli, "broke off its answer", reading.failure)
                    attempt.fault = ClivetError(wording)
                elif reading.finished:
                    attempt.fault = None
                await response.write(chunk)
            reading.end()
        except aiohttp.ClientPayloadError:
            if not reading.finished:
                raise
        finally:
            # The budget must also hold where a response does not say what it cost.
            cost = reading.tokens or sent // BYTES_PER_TOKEN
            self.tokens += cost
            self.live.used += cost
        if reading.failure or not reading.finished:
            reason = reading.failure or f"{reading.size} bytes of {answer.content_type}"
            attempt.fault = ClivetError(self._wording(cli, "gave no whole answer", reason))
        return response

    def _returned(self, answer: aiohttp.ClientResponse) -> list[tuple[str, str]]:
        headers = answer.headers.items()
        return [
            (k, self.live.without_keys(v)) for k, v in headers if k.lower() not in _NOT_RETURNED
        ]

    def _wording(self, cli: str, what: str, detail: str) -> str:
        """A fault goes into the evidence, which is published, and must not name a gateway."""
        detail = self.live.scrub(detail)
        if host := urlsplit(self.live.custom_endpoint(cli) or "").hostname:
            detail = detail.replace(host, "[endpoint]")
        return f"{cli}'s endpoint {what}: {detail[:300]}"
