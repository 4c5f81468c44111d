"""Reading log files: plain or compressed, whole or by the end, in bounded memory."""

import io
import os
import zlib
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import accumulate, chain
from pathlib import Path
from typing import BinaryIO, TypeVar

from clivet_runtime.clis.events import Damage
from clivet_runtime.clis.logs import COMPRESSED, Batch, Segment
from clivet_runtime.sessions.compressed import Decompressed
from clivet_runtime.sessions.records import MAX_RECORD_BYTES, decode_whole, is_piece

_BUFFER_BYTES = 64 << 10
_FIRST_BLOCK_BYTES = 4 << 10
_BLOCK_BYTES = 1 << 20
_BATCH_LINES = 128
_CHECKED_BYTES = 1 << 10
_SMALL_FILE_BYTES = 1 << 20
_NEAR_END_BYTES = (32 << 10, 1 << 20)
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)

T = TypeVar("T")


def batches_of(segments: list[Segment], damage: Damage) -> Iterator[Batch]:
    """The lines of each segment in turn."""
    for path, start, end in segments:
        try:
            # Up to a given end, a fault counts only if it keeps that end from being reached.
            with _open_at(path, start, damage if end is None else Damage()) as file:
                batches = _batches(file)
                yield from batches if end is None else _first_bytes(batches, end - start)
        except OSError, EOFError:
            damage.missing += 1


def lines_of(segments: list[Segment]) -> Iterator[bytes]:
    """The lines that can be read, one at a time."""
    return chain.from_iterable(batches_of(segments, Damage()))


def head_of(path: Path, budget: int) -> Iterator[bytes]:
    """The lines that begin in the first `budget` bytes."""
    return lines_of([Segment(path, 0, budget)])


def length_of(path: Path) -> int:
    """The uncompressed size."""
    if path.suffix == COMPRESSED:
        return sum(map(len, lines_of([Segment(path)])))
    return path.stat().st_size


def checksum_before(path: Path, offset: int) -> str:
    """Of the bytes just before an uncompressed offset, so that a rewrite shows."""
    start = max(0, offset - _CHECKED_BYTES)
    with suppress(OSError, EOFError), _open_at(path, start, Damage()) as file:
        return f"{zlib.crc32(file.read(offset - start)):08x}"
    return ""


def window_of(segments: list[Segment], budget: int) -> tuple[list[Segment], int]:
    """The whole lines in the last `budget` bytes, and the length of the cut line before them.

    A compressed file has no end to seek to, so it is taken whole.
    """
    window: list[Segment] = []
    for segment in reversed(segments):
        size = _stored_size(segment)
        if size > budget and segment.path.suffix != COMPRESSED:
            # From one byte earlier, so that a line which starts exactly at the edge is kept.
            with _open_at(segment.path, size - budget - 1, Damage()) as file:
                cut = len(file.readline(budget + 1)) - 1
            return [segment._replace(start=size - budget + cut), *window], cut
        window.insert(0, segment)
        budget -= size
        if budget <= 0:
            break
    return window, 0


def last_bytes(path: str, count: int) -> bytes:
    """The end of a file, or nothing if it cannot be read. A search calls this for every session."""
    try:
        descriptor = os.open(path, _READ_FLAGS)
        try:
            size = os.lseek(descriptor, 0, os.SEEK_END)
            count = min(count, size)
            os.lseek(descriptor, size - count, os.SEEK_SET)
            return os.read(descriptor, count)
        finally:
            os.close(descriptor)
    except OSError:
        return b""


def last_lines_with(path: Path, mark: bytes) -> Iterator[bytes]:
    """The lines near the end of a plain file that hold `mark`, latest first. Some may repeat."""
    for budget in _NEAR_END_BYTES if path.suffix != COMPRESSED else ():
        data = last_bytes(str(path), budget)
        yield from lines_with(data, mark)
        if len(data) < budget:
            return


def lines_with(data: bytes, mark: bytes) -> Iterator[bytes]:
    """The lines that hold `mark`, latest first."""
    start = len(data)
    while (found := data.rfind(mark, 0, start)) >= 0:
        start = data.rfind(b"\n", 0, found) + 1
        yield data[start : data.find(b"\n", found) + 1 or None]


def read_json[T](path: str | Path, kind: type[T]) -> T | None:
    """A small JSON file, or None if it is missing, half written or of another form."""
    value: T | None = decode_whole(last_bytes(str(path), _SMALL_FILE_BYTES), kind)
    return value


def folders(parent: str | Path) -> list[str]:
    with suppress(OSError), os.scandir(parent) as entries:
        return [entry.path for entry in entries if entry.is_dir()]
    return []


def listing(folder: str, suffix: str | tuple[str, ...]) -> tuple[dict[str, float], list[str]]:
    """The names of the files with the suffix and when each last changed, and the folders' paths."""
    changed, inner = {}, []
    with suppress(OSError), _scan(folder) as entries:
        for entry in entries:
            try:
                if entry.name.endswith(suffix) and entry.is_file():
                    changed[entry.name] = entry.stat().st_mtime
                elif entry.is_dir():
                    inner.append(f"{folder}{os.sep}{entry.name}")
            except OSError:
                continue  # It was moved or deleted meanwhile.
    return changed, inner


@contextmanager
def _scan(folder: str) -> Iterator[Iterator[os.DirEntry[str]]]:
    """By descriptor where that is possible, which saves each `stat` the walk down the path."""
    with ExitStack() as stack:
        place: int | str = folder
        if os.scandir in os.supports_fd:
            place = os.open(folder, _READ_FLAGS)
            stack.callback(os.close, place)
        yield stack.enter_context(os.scandir(place))


def _stored_size(segment: Segment) -> int:
    try:
        size = os.stat(segment.path).st_size
    except OSError:
        return 0
    return size if segment.end is None else min(size, segment.end)


def _batches(file: BinaryIO) -> Iterator[Batch]:
    """In turn, one line of any length and the whole lines of the block that follows it."""
    begun, size = b"", _FIRST_BLOCK_BYTES
    while line := begun + file.readline(MAX_RECORD_BYTES - len(begun)):
        yield [line]
        begun = b""
        if line.endswith(b"\n"):
            lines = io.BytesIO(file.read(size)).readlines()
            if lines and not lines[-1].endswith(b"\n"):
                begun = lines.pop()
            for at in range(0, len(lines), _BATCH_LINES):
                yield lines[at : at + _BATCH_LINES]
            # Blocks start small, as a listing wants only the first few lines of each log.
            size = min(2 * size, _BLOCK_BYTES)
        elif not is_piece(line):
            return  # Reading on could give the rest of this line as if it were another.


def _first_bytes(batches: Iterator[Batch], count: int) -> Iterator[Batch]:
    while count > 0:
        lines = next(batches, None)
        if lines is None:
            raise EOFError
        size = sum(map(len, lines))
        if size > count:
            lines = lines[: bisect_left(list(accumulate(map(len, lines))), count) + 1]
        yield lines
        count -= size


def _open_at(path: Path, start: int, damage: Damage) -> BinaryIO:
    # Opening a named pipe would never return.
    if not path.is_file():
        raise FileNotFoundError(path)
    file = path.open("rb", _BUFFER_BYTES)
    if path.suffix == COMPRESSED:
        return io.BufferedReader(Decompressed(file, start, damage), _BUFFER_BYTES)
    file.seek(start)
    return file
