"""Writes that a reader sees whole or not at all."""

import os
import shutil
from pathlib import Path

from clivet_reports.errors import ReportError


def replace_file(path: Path, content: bytes) -> None:
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, partial)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise ReportError(f"{path}: cannot write it: {error.strerror}") from error
