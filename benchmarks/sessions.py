"""Reading session logs: `python -m benchmarks.sessions [--megabytes 800] [--sessions 10000]`.

Each CLI writes a real session of tool turns, which is then repeated with fresh ids.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import uuid
from collections import deque
from pathlib import Path

from benchmarks.measure import Table, medians, timed
from clivet import builds, clis
from clivet.deadline import Deadline
from clivet.lab import Lab
from clivet.probe import Starter
from clivet_runtime import sessions
from clivet_runtime.sessions.catalogue import Catalogue, open_log

_TURNS = 12
_UUID_TAIL = re.compile(rb"(?<=[0-9a-f]{4}-)[0-9a-f]{12}(?=\")")
_PEAK_MEMORY = """
import collections, sys
from pathlib import Path
from clivet_runtime.sessions.catalogue import open_log
collections.deque(open_log(Path(sys.argv[1])).stream(), 0)
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def record(cli: str, folder: Path) -> sessions.Session:
    """A real session, copied to a home of its own."""
    build = builds.fetch(cli)
    with Lab([build]) as lab:
        raw = Starter(build, lab, Deadline(120))
        agent = raw()
        for turn in range(_TURNS):
            agent.run(f"ls -l /usr/bin | head -n {1 + turn * 3}")
        agent.log(_TURNS)
        raw.close()
        home = sessions.home(cli, lab.env).path
        log = sessions.find(cli, agent.session, lab.env).path
        copy = folder / log.relative_to(home)
        copy.parent.mkdir(parents=True)
        for path in (log, *log.parent.glob("summary.json")):
            shutil.copy(path, copy.parent)
        return open_log(copy)


def lengthen(session: sessions.Session, target: Path, size: int) -> sessions.Session:
    """Everything from the second turn on is repeated, as the first carries the start-up records."""
    data = session.path.read_bytes()
    first_end = next(e.record for e in session.stream() if e.kind == "turn_end")
    cut = data.index(first_end) + len(first_end)
    pieces = _UUID_TAIL.split(data[cut:])
    tails = [int(tail, 16) for tail in _UUID_TAIL.findall(data[cut:])]
    template = b"%012x".join(piece.replace(b"%", b"%%") for piece in pieces)
    with target.open("wb") as file:
        file.write(data[:cut])
        while file.tell() < size:
            shift = file.tell()
            file.write(template % tuple((tail + shift) % 16**12 for tail in tails))
    return open_log(target)


def multiply(session: sessions.Session, count: int) -> list[str]:
    """Links to one log, so that the page cache holds them all. Every other session is named."""
    named = session.path.with_name("named")
    title = {"type": "custom-title", "customTitle": "A name"}
    line = json.dumps(title, separators=(",", ":")).encode() + b"\n"
    named.write_bytes(session.path.read_bytes() + line * (session.cli == "claude"))
    paths, index = [], []
    for number in range(count):
        session_id = str(uuid.uuid4())
        path = Path(str(session.path).replace(session.id, session_id))
        if not path.parent.exists():
            path.parent.mkdir()
            os.link(session.path.with_name("summary.json"), path.with_name("summary.json"))
        os.link(named if number % 2 else session.path, path)
        paths.append(str(path))
        naming = {"id": session_id, "thread_name": "A name", "updated_at": "2026-01-01T00:00:00Z"}
        index += [json.dumps(naming) + "\n"] * (number % 2)
    (session.home / "session_index.jsonl").write_text("".join(index), "utf-8")
    return paths


def json_loop(path: Path) -> None:
    with path.open(encoding="utf-8") as file:
        for line in file:
            json.loads(line)


def compare(rounds: int, **jobs) -> dict[str, float]:
    return medians({name: lambda job=job: timed(job) for name, job in jobs.items()}, rounds)


def measure_reading(table: Table, session: sessions.Session, megabytes: int) -> None:
    small = lengthen(session, session.home / "small.jsonl", 10**6)
    large = lengthen(session, session.home / "large.jsonl", megabytes * 10**6)
    cli, size = session.cli, f"{megabytes} MB"
    took = compare(50, small=small.tail, large=large.tail)
    table.row(
        f"{cli}: tail of {size} over tail of 1 MB", took["large"] / took["small"], at_most=1.2
    )
    table.row(f"{cli}: tail of {size}", took["large"] * 1000, "ms", at_most=10)
    took = compare(3, ours=lambda: deque(large.stream(), 0), plain=lambda: json_loop(large.path))
    detail = f"{megabytes / took['ours']:.0f} MB/s"
    ratio = took["plain"] / took["ours"]
    table.row(f"{cli}: full read, times faster than json.loads", ratio, at_least=3, detail=detail)
    if sys.platform == "linux":
        peak = subprocess.check_output([sys.executable, "-c", _PEAK_MEMORY, large.path])
        table.row(f"{cli}: peak memory of a full read", int(peak) / 1000, "MB", at_most=100)
    large.path.unlink()


def measure_listing(table: Table, session: sessions.Session, count: int) -> None:
    paths = multiply(session, count)
    catalogue = Catalogue([sessions.Home(session.cli, session.home)])
    took = compare(
        9,
        stat=lambda: deque(map(os.stat, paths), 0),
        newest=lambda: catalogue.rows(limit=50),
        search=lambda: catalogue.rows("no such name"),
    )
    for job, work, target in (("newest", "newest 50 of", 2), ("search", "search of", 10)):
        table.row(
            f"{session.cli}: {work} {count:,} sessions, over stat of each",
            took[job] / took["stat"],
            at_most=target,
            detail=f"{took[job] * 1000:.0f} ms",
        )


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=800)
    parser.add_argument("--sessions", type=int, default=10_000)
    parser.add_argument("--cli", choices=clis.defaults(), action="append")
    args = parser.parse_args()
    table = Table()
    for cli in args.cli or clis.defaults():
        with tempfile.TemporaryDirectory() as folder:
            session = record(cli, Path(folder))
            measure_reading(table, session, args.megabytes)
            measure_listing(table, session, args.sessions)
    return table.missed


if __name__ == "__main__":
    raise SystemExit(main())
