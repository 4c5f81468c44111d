"""Passes one request on to a vendor, and streams the answer back."""

from urllib.parse import urlsplit

import aiohttp
from aiohttp import web

from clivet.errors import ClivetError
from clivet.model.live import Live, tokens_used

_NOT_PASSED_ON = frozenset(
    ["accept-encoding", "authorization", "connection", "content-encoding", "content-length", "host"]
) | {"transfer-encoding", "x-api-key"}


class Relay:
    def __init__(self, live: Live) -> None:
        self.live = live
        self.tokens = 0

    async def forward(self, cli: str, path: str, http: web.BaseRequest) -> web.StreamResponse:
        """Raise `ClivetError` when the vendor's side fails, as that says nothing about a claim."""
        if self.live.spent:
            raise ClivetError(self.live.spent)
        wire = self.live.dialects[cli].wire
        headers = {k: v for k, v in http.headers.items() if k.lower() not in _NOT_PASSED_ON}
        try:
            async with (
                aiohttp.ClientSession(trust_env=True, timeout=aiohttp.ClientTimeout()) as session,
                session.request(
                    http.method,
                    self.live.endpoint(cli) + path,
                    params=http.query,
                    headers=headers | wire.credentials(self.live.key(cli)),
                    data=await http.read() or None,
                    allow_redirects=False,
                ) as answer,
            ):
                if answer.status < 300:
                    return await self._stream(cli, http, answer)
                text = self._private(cli, await answer.text(errors="replace"))
                raise ClivetError(f"{cli}'s vendor answered {answer.status}: {text[:300]}")
        except aiohttp.ClientError as error:
            if http.transport is None or http.transport.is_closing():
                return web.Response()  # The CLI hung up, as it does on an interrupt.
            reason = self._private(cli, str(error))
            raise ClivetError(f"{cli}'s vendor cannot be reached: {reason}") from error

    def _private(self, cli: str, text: str) -> str:
        """An error goes into the evidence, which is published, and must not name a gateway."""
        custom = self.live.custom_endpoint(cli) or ""
        for name in filter(None, (custom, urlsplit(custom).hostname)):
            text = text.replace(name, "[endpoint]")
        return self.live.scrub(text)

    async def _stream(
        self, cli: str, http: web.BaseRequest, answer: aiohttp.ClientResponse
    ) -> web.StreamResponse:
        response = web.StreamResponse(headers={"content-type": answer.content_type})
        await response.prepare(http)
        received = bytearray()
        try:
            async for chunk in answer.content.iter_any():
                received += chunk
                await response.write(chunk)
        finally:
            cost = tokens_used(self.live.dialects[cli].wire, bytes(received))
            self.tokens += cost
            self.live.used += cost
        # An overload can also arrive in mid-stream, after a 200.
        for line in bytes(received).splitlines():
            if line in (b"event: error", b"event: response.failed"):
                tail = self._private(cli, received.decode(errors="replace"))[-300:]
                raise ClivetError(f"{cli}'s vendor broke off its answer: {tail}")
        return response
