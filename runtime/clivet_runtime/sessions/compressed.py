"""Reading a zstd file that may be cut short or corrupt."""

import io
from collections.abc import Iterator
from typing import BinaryIO
lazy from compression import zstd

from clivet_runtime.clis.events import Damage

_CHUNK_BYTES = 64 << 10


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
    try:
        with zstd.ZstdFile(file) as unpacked:
            while chunk := unpacked.read1(_CHUNK_BYTES):
                yield chunk
    except zstd.ZstdError, EOFError:
        damage.missing += 1
