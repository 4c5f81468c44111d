"""Log lines to typed records, keeping every record that can be kept and counting the rest."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Generic, TypeVar

import msgspec

from clivet_runtime.sessions.events import Damage

MAX_RECORD_BYTES = 64 << 20
PAUSE = b""
"""Given in place of a line when the reader has caught up with the writer."""

_MAX_SEAMS_TRIED = 8
_UNREADABLE = (ValueError, RecursionError, msgspec.DecodeError)

Record = TypeVar("Record", bound=msgspec.Struct)


class Codec(Generic[Record]):
    """Decodes one CLI's lines into a struct that names only the fields that its parser reads."""

    def __init__(self, record: type[Record], opener: bytes, pause: Record) -> None:
        """`opener` is how the CLI starts a line. `pause` stands for PAUSE and for the end."""
        self._decode = msgspec.json.Decoder(record).decode
        self._opener = opener
        self._pause = pause

    def records(self, lines: Iterable[bytes], damage: Damage) -> Iterator[tuple[bytes, Record]]:
        """Each line with its record. A line above MAX_RECORD_BYTES must arrive in such pieces."""
        decode = self._decode
        lines = iter(lines)
        for line in lines:
            try:
                yield line, decode(line)
            except _UNREADABLE:
                if line == PAUSE:
                    yield line, self._pause
                elif _is_piece(line):
                    damage.oversized += 1
                    last_piece = next((piece for piece in lines if not _is_piece(piece)), b"")
                    yield from self._split(last_piece)[1]
                elif line.strip():
                    yield from self._rescue(line, damage)
        yield PAUSE, self._pause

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
        """Decode by way of `json`, which unlike msgspec takes half a surrogate pair and a BOM."""
        with suppress(*_UNREADABLE):
            text = json.dumps(json.loads(line.decode("utf-8-sig")), ensure_ascii=False)
            line = valid_unicode(text).encode("utf-8")
            return line, self._decode(line)
        return None


def valid_unicode(text: str) -> str:
    """Replace each lone surrogate, which could be neither printed nor stored."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _is_piece(line: bytes) -> bool:
    return len(line) >= MAX_RECORD_BYTES and not line.endswith(b"\n")
