"""JSON lines to and from a CLI, and the pairing of requests with their replies."""

import asyncio
import itertools
import json
import re
from collections.abc import Callable
from typing import Any, Protocol

from clivet_runtime.errors import DispatchError

Message = dict[str, Any]
Trace = Callable[[str], None]

MAX_LINE_BYTES = 256 * 1024 * 1024
_EXITED = "the CLI exited before it answered"
_CHUNK_BYTES = 256 * 1024
_SURROGATE_ESCAPE = re.compile(rb"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")


class AgentError(DispatchError):
    """The CLI, not dispatch, is at fault or has said no."""


class Closed(AgentError):
    """The CLI closed its output. Its exit code and stderr say why."""


class Refused(AgentError):
    """The CLI answered a request with an error."""

    def __init__(self, method: str, reason: str, code: int | None = None, data: Any = None) -> None:
        super().__init__(f"{method} was refused: {reason}")
        self.reason = reason
        self.code = code
        self.data = data


class Reader(Protocol):
    async def read(self, n: int, /) -> bytes: ...


class Writer(Protocol):
    def write(self, data: bytes, /) -> None: ...


class Envelope(Protocol):
    """How one protocol wraps requests and replies."""

    def request(self, key: str, method: str, params: Message) -> Message: ...

    def reply(self, key: Any, result: Message) -> Message: ...

    def refusal(self, key: Any, reason: str) -> Message: ...

    def answers(self, message: Message) -> Any:
        """The key of the request that a message answers, or None."""

    def result(self, method: str, message: Message) -> Message:
        """The result in a reply. Raises `Refused` if it holds an error."""


class JsonRpc:
    """JSON-RPC 2.0. Both sides number their requests, so a reply is known by having no method."""

    def request(self, key: str, method: str, params: Message) -> Message:
        return {**self.notification(method, params), "id": key}

    def notification(self, method: str, params: Message) -> Message:
        return {"jsonrpc": "2.0", "method": method, "params": params}

    def reply(self, key: Any, result: Message) -> Message:
        return {"jsonrpc": "2.0", "id": key, "result": result}

    def refusal(self, key: Any, reason: str) -> Message:
        return {"jsonrpc": "2.0", "id": key, "error": {"code": -32601, "message": reason}}

    def answers(self, message: Message) -> Any:
        return None if "method" in message else message.get("id")

    def result(self, method: str, message: Message) -> Message:
        if error := message.get("error"):
            data = error.get("data")
            detail = data.get("message") if isinstance(data, dict) else data
            reason = f"{error.get('message')}: {detail}" if detail else str(error.get("message"))
            raise Refused(method, reason, error.get("code"), data)
        return message.get("result") or {}


def decode(line: bytes) -> Message:
    """Parse one line. Anything but a JSON object becomes `{"unparsed": text}`."""
    text = line.decode("utf-8", "replace")
    try:
        message = json.loads(text)
        if _SURROGATE_ESCAPE.search(line):
            # Shortened output can end in half an emoji, which nothing downstream could encode.
            message = json.loads(_SURROGATE.sub("\ufffd", json.dumps(message, ensure_ascii=False)))
    except ValueError, RecursionError:
        message = None
    return message if isinstance(message, dict) else {"unparsed": text}


class Channel:
    """One CLI process's stdout and stdin. `trace` is given every line, marked `<` or `>`."""

    def __init__(self, reader: Reader, writer: Writer, trace: Trace | None = None) -> None:
        self._reader = reader
        self._writer = writer
        self._trace = trace
        self._keys = map(str, itertools.count(1))
        self._waiting: dict[str, tuple[str, bool, asyncio.Future[Message]]] = {}
        self._envelope: Envelope = JsonRpc()
        self._pump: asyncio.Task[None] | None = None
        self._handled = asyncio.Event()
        self._ended = False

    def listen(self, envelope: Envelope, receive: Callable[[Message], None]) -> None:
        """Start reading. `receive` gets, in order, each message that is not a reply to ours."""
        self._envelope = envelope
        self._pump = asyncio.create_task(self._read(receive))

    async def closed(self) -> None:
        """Return once the CLI has closed its output and all of it has been handled."""
        if self._pump:
            await asyncio.shield(self._pump)

    def send(self, message: Message) -> None:
        line = json.dumps(message, separators=(",", ":"))
        if self._trace:
            self._trace(f"> {line}")
        if not self._ended:
            self._writer.write(f"{line}\n".encode("ascii"))

    def request(
        self, method: str, params: Message, *, private: bool = False
    ) -> asyncio.Future[Message]:
        """Send a request now; await the result later. A private reply stays out of the trace."""
        key = next(self._keys)
        future: asyncio.Future[Message] = asyncio.get_running_loop().create_future()
        # Requests are sent ahead of need, so one may fail with nobody left to await it.
        future.add_done_callback(lambda done: done.cancelled() or done.exception())
        self._waiting[key] = (method, private, future)
        self.send(self._envelope.request(key, method, params))
        if self._ended:
            self._abandon()
        return future

    async def until(self, condition: Callable[[], object]) -> None:
        """Wait until a message has made the condition true."""
        while not condition():
            if self._ended:
                raise Closed(_EXITED)
            self._handled.clear()
            await self._handled.wait()

    def reply(self, key: Any, result: Message) -> None:
        self.send(self._envelope.reply(key, result))

    def refuse(self, key: Any, reason: str) -> None:
        self.send(self._envelope.refusal(key, reason))

    def _abandon(self) -> None:
        self._ended = True
        self._handled.set()
        for _, _, future in self._waiting.values():
            if not future.done():
                future.set_exception(Closed(_EXITED))
        self._waiting.clear()

    async def _read(self, receive: Callable[[Message], None]) -> None:
        partial = bytearray()
        try:
            while chunk := await self._reader.read(_CHUNK_BYTES):
                *ends, rest = chunk.split(b"\n")
                for end in ends:
                    partial += end
                    line = bytes(partial).strip()
                    partial.clear()
                    if line and self._route(line, receive):
                        # Whoever awaited that reply must see it before the lines after it.
                        await asyncio.sleep(0)
                partial += rest
                if len(partial) > MAX_LINE_BYTES:
                    raise AgentError(f"the CLI wrote a line of over {MAX_LINE_BYTES >> 20} MiB")
        finally:
            self._abandon()

    def _route(self, line: bytes, receive: Callable[[Message], None]) -> bool:
        self._handled.set()
        message = decode(line)
        key = self._envelope.answers(message)
        entry = self._waiting.pop(key, None) if isinstance(key, str) else None
        if self._trace:
            private = entry and entry[1]
            self._trace("< (private reply)" if private else f"< {line.decode('utf-8', 'replace')}")
        if entry is None:
            receive(message)
            return False
        method, _, future = entry
        if not future.done():
            try:
                future.set_result(self._envelope.result(method, message))
            except Refused as refusal:
                future.set_exception(refusal)
        return True
