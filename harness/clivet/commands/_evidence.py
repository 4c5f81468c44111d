"""What the commands that read evidence share."""

import argparse
import sys
from pathlib import Path

from clivet import locations
from clivet.errors import UsageError
from clivet_reports import store
from clivet_reports.record import Record


def add_evidence_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--evidence",
        type=lambda text: locations.evidence(text, Path.cwd()),
        default="",
        metavar="DIR",
        help=f"the folder of records (default: the project's {locations.DEFAULT_EVIDENCE})",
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
