"""What the commands that read evidence share."""

import argparse
import sys
from pathlib import Path

from clivet.errors import UsageError
from clivet_reports import store
from clivet_reports.record import Record


def add_evidence_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--evidence",
        type=Path,
        default=store.DEFAULT_STORE,
        metavar="DIR",
        help="the folder of records (default: %(default)s)",
    )


def load_evidence(folder: Path) -> list[Record]:
    records = store.load(folder)
    if not records:
        raise UsageError(
            f"{folder} holds no evidence: record some with `clivet run`, or pass --evidence"
        )
    return records


def write_out(text: str) -> None:
    """The same bytes on every system, whatever its code page and line ends."""
    sys.stdout.buffer.write(text.encode("utf-8"))
    sys.stdout.buffer.flush()
