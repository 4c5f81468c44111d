"""A lab's model: what it was asked, and what it answers."""

import asyncio
import json
import socket
import threading
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from clivet.errors import CliError, ClivetError
from clivet.model import loop
from clivet.model.dialect import Dialect
from clivet.model.live import Live
from clivet.model.replies import (
    Block,
    Fail,
    Hold,
    Read,
    Reply,
    Response,
    Say,
    Spelled,
    Think,
    Tool,
    Verdict,
    Write,
)
from clivet.model.request import Request, since_last_reply
from clivet.model.script import Rule, default_reply, scripted_reply
lazy from clivet.model.endpoint import Endpoint


class ModelServer:
    """Answers from `rules`, or from the vendors when live, and records what it was asked."""

    def __init__(
        self,
        rules: Iterable[Rule],
        *,
        dialects: Mapping[str, Dialect],
        key: str,
        home: Path,
        workspace: Path,
        hold: Callable[[str], Awaitable[None]],
        live: Live | None = None,
    ) -> None:
        self.rules = list(rules)
        """May be changed while the server runs."""
        self.requests: list[Request] = []
        self.observers: list[Callable[[Request], None]] = []
        """Each is shown a request while its sender still waits."""
        self.refused: list[str] = []
        """The hosts that something in the lab tried to reach through the proxy."""
        self.unanswered: list[bytes] = []
        """The bodies sent to other paths than the model's own, such as to count tokens."""
        self.failures: list[ClivetError] = []
        """Why requests could not be answered at all."""
        self.dialects = dialects
        self.key, self.hold, self.live = key, hold, live
        self._home, self._workspace = home, workspace
        self._arrived = threading.Condition()
        listener = socket.create_server(("127.0.0.1", 0))
        self.origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        # Importing aiohttp takes about as long as a CLI does to start, so they go side by side.
        self._endpoint = loop.start(self._serve(listener))

    def wait_until_serving(self) -> None:
        self._endpoint.result()

    def url(self, cli: str) -> str:
        return f"{self.origin}/{cli}"

    @property
    def tokens(self) -> int:
        """What the vendors have charged for."""
        relay = self._endpoint.result().relay
        return relay.tokens if relay else 0

    @property
    def errors(self) -> list[ClivetError]:
        """Faults that decide the cell, whatever its checks say. A `Rejection` is a finding."""
        relay = self._endpoint.result().relay if self.live else None
        return [*self.failures, *(relay.attempts.faults if relay else ())]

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
        loop.run(self._endpoint.result().close())

    async def answer(self, request: Request) -> tuple[Spelled | Fail, list[str]]:
        """The script's reply, and the gates at which its stream is to pause."""
        reply: Reply | None = None
        if request.kind == "main":
            reply = self.dialects[request.cli].unfinished(request)
        if self.rules and not reply:
            reply = await asyncio.to_thread(scripted_reply, tuple(self.rules), request)
        late_gates = []
        while isinstance(reply, Hold):
            if reply.streaming:
                late_gates.append(reply.gate)
            else:
                await self.hold(reply.gate)
            reply = reply.then
        reply = reply or _default(request, self.dialects[request.cli])
        if isinstance(reply, Fail):
            return reply, late_gates
        whole: Response[Any] = reply if isinstance(reply, Response) else Response([reply])
        blocks = [part for block in whole.blocks for part in self._spelled_out(block, request)]
        headers = {**block.headers for block in blocks if isinstance(block, Say)}
        return replace(whole, blocks=blocks, headers={**headers, **whole.headers}), late_gates

    def _spelled_out(self, block: Block, request: Request) -> Iterator[Say | Think | Tool]:
        """A block in the CLI's own terms."""
        dialect = self.dialects[request.cli]
        if isinstance(block, Read | Write) and block.path.startswith("~/"):
            block = replace(block, path=(self._home / block.path[2:]).as_posix())
        if isinstance(block, Tool) and block.say:
            yield Say(block.say)
        if isinstance(block, Verdict):
            yield dialect.verdict(block.allow, block.reason, request)
        elif isinstance(block, Tool):
            yield dialect.named_call(block, request)
        else:
            yield block if isinstance(block, Say | Think) else dialect.tool(block, request)

    def record(self, cli: str, sent: Mapping[str, str], raw: bytes) -> Request:
        dialect, body = self.dialects[cli], json.loads(raw)
        headers = {name.lower(): value for name, value in sent.items()}
        origin = dialect.classify(headers, body)
        if origin is None:
            raise CliError(
                f"{cli} sent a model request of an unknown kind, with the fields "
                f"{', '.join(body)} and the headers {', '.join(headers)}"
            )
        entries = tuple(dialect.entries(body))
        request = Request(
            cli,
            *origin,
            model=body["model"],
            effort=dialect.wire.effort(body),
            tools=tuple(dialect.tools(body)),
            entries=entries,
            news=dialect.since_abort(since_last_reply(entries)),
            workspace=self._workspace,
            headers=headers,
            body=body,
        )
        for observer in self.observers:
            observer(request)
        with self._arrived:
            self.requests.append(request)
            self._arrived.notify_all()
        return request

    async def _serve(self, listener: socket.socket) -> Endpoint:
        endpoint = Endpoint(self)
        await endpoint.open(listener)
        return endpoint


def _default(request: Request, dialect: Dialect) -> Block:
    """The reply to a request that no rule fits."""
    match request.kind:
        case "main":
            return default_reply(request)
        case "reviewer" | "classifier":
            return Verdict(allow=True)
        case "compaction":
            return dialect.summary(request)
        case _:
            return dialect.side_reply(request)
