"""The daemon's end of one connection, and the checks on what a client sends."""

import asyncio
import inspect
import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from clivet_runtime.clis.attachments import Attachment
from clivet_runtime.connection import MAX_ATTACHED_BYTES, TOO_LONG
from clivet_runtime.errors import UsageError
from clivet_runtime.identity import Caller

_REQUEST_SECS = 30
_CONFIRM_SECS = 30
_MAX_WORD = 4096
_MAX_NUMBER = 10**13
_FREE_TEXT = ("text", "reason", "instructions", "schema", "flags")
_REQUEST = {"command": str, "args": dict, "env": dict, "caller": str | None}


class Link:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer
        self._next: asyncio.Task[bytes] | None = None
        self.files: list[Attachment] = []
        """Those that came with the request."""

    def send(self, message: Mapping[str, object]) -> None:
        if not self._writer.is_closing():
            self._writer.write(json.dumps(message).encode("ascii") + b"\n")

    def reply(self, value: object) -> None:
        self.send({"reply": value})

    async def request(self) -> dict[str, Any] | None:
        """None if the client left, or took too long, before it had sent a whole line."""
        try:
            async with asyncio.timeout(_REQUEST_SECS):
                line = await self._reader.readuntil()
            request = json.loads(line)
        except TimeoutError, asyncio.IncompleteReadError:
            return None
        except asyncio.LimitOverrunError:
            raise UsageError(TOO_LONG) from None
        except ValueError, RecursionError:
            raise UsageError("the request is not JSON") from None
        if not (
            isinstance(request, dict)
            and all(isinstance(request.get(key, ...), kind) for key, kind in _REQUEST.items())
            and all(isinstance(value, str) for value in request["env"].values())
        ):
            raise UsageError("the request is malformed; use the `dispatch` command")
        try:
            async with asyncio.timeout(_REQUEST_SECS):
                await self._read_files(request.get("files", []))
        except TimeoutError, asyncio.IncompleteReadError:
            return None
        return request

    async def _read_files(self, listed: object) -> None:
        """Their bytes follow the request's line, which gives each one's name and size."""
        room = MAX_ATTACHED_BYTES
        for entry in listed if isinstance(listed, list) else [None]:
            match entry:
                case [name, int(size)] if 0 <= size <= room:
                    _check("file name", name, str)
                    self.files.append(Attachment(name, await self._reader.readexactly(size)))
                    room -= size
                case _:
                    raise UsageError("the request is malformed: its files are listed wrongly")

    @property
    def heard(self) -> asyncio.Task[bytes]:
        """Completes when the client says more, or hangs up."""
        if self._next is None:
            self._next = asyncio.create_task(self._read())
        return self._next

    async def confirmed(self, timeout: float | None = _CONFIRM_SECS) -> bool:
        """Whether the client has written the reply out."""
        await asyncio.wait([self.heard], timeout=timeout)
        return self.heard.done() and self.heard.result() == b"true\n"

    def close(self) -> None:
        if self._next:
            self._next.cancel()

    async def _read(self) -> bytes:
        try:
            return await self._reader.readline()
        except ConnectionError, ValueError:
            return b""


@dataclass
class Call:
    caller: Caller
    env: Mapping[str, str] | None  # None for a sandboxed client, whose own is never used.
    link: Link


def check_arguments(handler: Callable[..., object], args: Mapping[str, Any]) -> None:
    """Hold the arguments to the annotations of the handler's parameters, after its first."""
    signature = inspect.signature(handler)
    try:
        signature.bind(None, **args)
    except TypeError as error:
        raise UsageError(f"the request is malformed: {error}") from None
    for name, value in args.items():
        if name not in signature.parameters:
            continue  # The handler passes it on, and checks it against that function.
        kind = signature.parameters[name].annotation
        if kind == list[str] and isinstance(value, list):
            for each in value:
                _check(name, each, str)
        else:
            _check(name, value, {list[str]: list, float | None: int | float | None}.get(kind, kind))


def _check(name: str, value: object, kind: Any) -> None:
    if not isinstance(value, kind):
        raise UsageError(f"the request is malformed: {name} has the wrong type")
    if isinstance(value, int | float) and not (0 <= value < _MAX_NUMBER and math.isfinite(value)):
        raise UsageError(f"{name} is out of range")
    if isinstance(value, str):
        try:
            value.encode("utf-8")
        except UnicodeEncodeError as error:
            raise UsageError(
                f"the {name} is not valid Unicode at character {error.start}; give it as UTF-8"
            ) from None
        if name not in _FREE_TEXT and not (0 < len(value) <= _MAX_WORD and "\0" not in value):
            raise UsageError(f"the {name} cannot be {value[:40]!r}; give one, or leave it out")
