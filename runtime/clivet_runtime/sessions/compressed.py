"""Reading a zstd file that may be cut short or corrupt."""

import io
from collections.abc import Iterator
from typing import BinaryIO

from clivet_runtime.sessions.events import Damage

# zstd can expand 32,768-fold, so this is what bounds memory.
_PACKED_BYTES = 512


class Decompressed(io.RawIOBase):
    """The content from `start` on. A fault ends it and is counted, so all before it is kept."""

    def __init__(self, file: BinaryIO, start: int, damage: Damage) -> None:
        self._file, self._skip = file, start
        self._chunks = _chunks(file, damage)
        self._chunk = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "memoryview") -> int:  # type: ignore[override]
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
    """Frame by frame, as the library's stream reader takes a cut file for a whole one."""
    import zstandard

    decompressor = zstandard.ZstdDecompressor()
    frame = decompressor.decompressobj()
    try:
        while packed := frame.unused_data or file.read(_PACKED_BYTES):
            if frame.eof:
                frame = decompressor.decompressobj()
            yield frame.decompress(packed)
    except zstandard.ZstdError:
        damage.missing += 1
    else:
        damage.missing += not frame.eof
