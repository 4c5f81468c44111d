"""Log lines to typed records, keeping every record that can be kept and counting the rest."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import accumulate, chain
from typing import Any, TypeVar

import msgspec

from clivet_runtime.clis.events import Damage
from clivet_runtime.clis.logs import Batch

MAX_RECORD_BYTES = 64 << 20
MAX_DEPTH = 5000
PAUSE = b""
"""Given in place of a line when the reader has caught up with the writer."""

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_NESTING = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}
_NO_BRACKETS = bytes(set(range(256)).difference(_NESTING))
_MAX_SEAMS_TRIED = 8
_MAX_UNKNOWN_TYPES = 50
UNREADABLE = (ValueError, RecursionError, msgspec.DecodeError)

Record = TypeVar("Record", bound=msgspec.Struct)


class Codec[Record: msgspec.Struct]:
    """Decodes one CLI's lines into a struct that names only the fields that its parser reads."""

    def __init__(
        self, record: type[Record], opener: bytes, bare: Callable[[dict[str, Any]], Record | None]
    ) -> None:
        """`opener` is how the CLI starts a line.

        `bare` gives a record with nothing but its type, unless the parser reads that type. A type
        that it passes over may use a familiar field name in another way without being damage.
        """
        self._decode = msgspec.json.Decoder(record).decode
        self._opener = opener
        self._bare = bare
        self._pause = record()

    def records(self, batches: Iterable[Batch], damage: Damage) -> Iterator[tuple[bytes, Record]]:
        """Each line with its record, which is blank for PAUSE and at the end."""
        return chain.from_iterable(self._decode_batches(iter(batches), damage))

    def _decode_batches(
        self, batches: Iterator[Batch], damage: Damage
    ) -> Iterator[Iterable[tuple[bytes, Record]]]:
        for lines in batches:
            try:
                if max(map(len, lines)) > 2 * MAX_DEPTH:
                    for line in lines:
                        _shallow(line)
                yield zip(lines, list(map(self._decode, lines)), strict=True)
            except UNREADABLE:
                if is_piece(lines[0]):
                    damage.oversized += 1
                    last_piece = next((rest[0] for rest in batches if not is_piece(rest[0])), b"")
                    yield self._split(b"\0" + last_piece)[1]
                else:
                    yield self._decode_singly(lines, damage)
        yield [(PAUSE, self._pause)]

    def _decode_singly(self, lines: Batch, damage: Damage) -> Iterator[tuple[bytes, Record]]:
        for line in lines:
            try:
                yield line, self._decode(_shallow(line))
            except UNREADABLE:
                if line == PAUSE:
                    yield line, self._pause
                elif line.strip():
                    yield from self._rescue(line, damage)

    def _rescue(self, line: bytes, damage: Damage) -> list[tuple[bytes, Record]]:
        if mended := self._mend(line):
            return [mended]
        if not line.endswith(b"\n"):
            damage.unfinished += 1
            return []
        remainder, found = self._split(line)
        damage.undecodable += bool(remainder)
        return found

    def _split(self, line: bytes) -> tuple[bytes, list[tuple[bytes, Record]]]:
        """Free the record that a later writer appended to a torn one. Also gives what is left."""
        seam = len(line)
        for _ in range(_MAX_SEAMS_TRIED):
            seam = line.rfind(self._opener, 1, seam)
            if seam < 0:
                break
            if later := self._mend(line[seam:]):
                earlier = self._mend(line[:seam])
                return (b"", [earlier, later]) if earlier else (line[:seam], [later])
        return line, []

    def _mend(self, line: bytes) -> tuple[bytes, Record] | None:
        try:
            line = _plain(_shallow(line))
            return line, self._decode(line)
        except msgspec.ValidationError:
            fields = decode_whole(line)
            bare = self._bare(fields) if isinstance(fields, dict) else None
            return None if bare is None else (line, bare)
        except UNREADABLE:
            return None


def decode_whole(data: bytes | str, kind: Any = Any) -> Any:
    """The value of a JSON text as `kind`, or None if it is not one."""
    try:
        return msgspec.json.decode(data, type=kind)
    except UNREADABLE:
        pass
    with suppress(*UNREADABLE):
        data = data.encode("utf-8") if isinstance(data, str) else data
        return msgspec.json.decode(_plain(data), type=kind)
    return None


def count_unknown(damage: Damage, name: str) -> None:
    if name not in damage.unknown and len(damage.unknown) >= _MAX_UNKNOWN_TYPES:
        name = "others"
    name = name[:80] or "untyped"
    damage.unknown[name] = damage.unknown.get(name, 0) + 1


def field_path(record: Any, *keys: str) -> str:
    """The text at `keys` in nested objects, or nothing."""
    for key in keys:
        record = record.get(key) if isinstance(record, dict) else None
    return record if isinstance(record, str) else ""


def describe_call(arguments: Any, command_key: str | None) -> str:
    """A tool call's text: its shell command, or else its arguments with strings unquoted."""
    if type(arguments) is not dict:
        return "" if arguments is None else as_text(arguments)
    if type(command := arguments.get(command_key)) is str:
        return command
    return " ".join([f"{name}={as_text(value)}" for name, value in arguments.items()])


def as_text(value: Any) -> str:
    return value if type(value) is str else msgspec.json.encode(value).decode("utf-8")


def _shallow(line: bytes) -> bytes:
    """The decoders stop only at the end of the stack, which differs by machine and thread."""
    if len(line) > 2 * MAX_DEPTH and line.count(b"{") + line.count(b"[") > MAX_DEPTH:
        brackets = _STRING.sub(b"", line).translate(None, _NO_BRACKETS)
        if any(map(MAX_DEPTH.__lt__, accumulate(map(_NESTING.__getitem__, brackets)))):
            raise ValueError("the record is nested too deeply")
    return line


def _plain(data: bytes) -> bytes:
    """The same JSON without what msgspec refuses: a byte-order mark, and lone surrogates."""
    text = json.dumps(json.loads(data.decode("utf-8-sig")), ensure_ascii=False)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode("utf-8")


def is_piece(line: bytes) -> bool:
    return len(line) >= MAX_RECORD_BYTES and not line.endswith(b"\n")
