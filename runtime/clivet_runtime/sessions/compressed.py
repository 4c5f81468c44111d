"""Reading a zstd file that may be cut short or corrupt, or unpack to far more than a log would."""

import io
import os
from collections.abc import Iterator
from typing import BinaryIO
lazy from compression import zstd

from clivet_runtime.clis.events import Damage

_CHUNK_BYTES = 64 << 10
# A real log shrinks to about a tenth, and each of its lines to some tens of bytes.
_MAX_RATIO = 100
_FREE_BYTES = 256 << 20
_FREE_LINES = 200_000


class Decompressed(io.RawIOBase):
    """The content from `start` on. A fault ends it and is counted, so all before it is kept."""

    def __init__(self, file: BinaryIO, start: int, damage: Damage) -> None:
        self._file, self._skip = file, start
        self._chunks = _chunks(file, damage)
        self._chunk = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        while not self._chunk:
            chunk = next(self._chunks, None)
            if chunk is None:
                return 0
            self._chunk = memoryview(chunk)[self._skip :]
            self._skip = max(0, self._skip - len(chunk))
        size = min(len(buffer), len(self._chunk))
        buffer[:size], self._chunk = self._chunk[:size], self._chunk[size:]
        return size

    def close(self) -> None:
        self._file.close()
        super().close()


def _chunks(file: BinaryIO, damage: Damage) -> Iterator[bytes]:
    stored = os.fstat(file.fileno()).st_size
    bytes_left, lines_left = _FREE_BYTES + _MAX_RATIO * stored, _FREE_LINES + stored
    try:
        with zstd.ZstdFile(file) as unpacked:
            while chunk := unpacked.read1(_CHUNK_BYTES):
                yield chunk
                bytes_left -= len(chunk)
                lines_left -= chunk.count(b"\n")
                if bytes_left < 0 or lines_left < 0:
                    damage.inflated += 1
                    return
    except zstd.ZstdError, EOFError:
        damage.missing += 1
