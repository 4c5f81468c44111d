"""A store is a folder of immutable records. Two stores merge by copying files."""

import codecs
import hashlib
import json
import re
from pathlib import Path

import msgspec

from clivet_reports.errors import ReportError
from clivet_reports.files import replace_file
from clivet_reports.record import FORMAT, Record
from clivet_reports.text import well_formed

SURVEYS = "surveys"
"""The name of the folders in a store that hold surveys, which are not records."""

_RECORD_NAME = re.compile(r"-(scripted|live)(-\d{4}-\d\d-\d\d)?-[0-9a-f]{10}\.json")


def is_evidence(path: Path) -> bool:
    """Whether clivet wrote this file into a store, wherever that lies."""
    is_survey = path.parent.name == SURVEYS and ".json.xz" in path.name
    return is_survey or bool(_RECORD_NAME.search(path.name))


def write(store: Path, record: Record) -> Path:
    content = _encode(record)
    parts = (record.cli, record.version, record.platform, record.mode, record.date[:10])
    stem = re.sub(r"[^\w.-]", "_", "-".join(filter(None, parts)))
    path = store / f"{stem}-{hashlib.sha256(content).hexdigest()[:10]}.json"
    replace_file(path, content)
    return path


def load(store: Path) -> list[Record]:
    """The records in and below `store`, oldest first. A copy of a record counts once.

    Every file that cannot be used is named in one error. A missing folder is an empty store.
    """
    records: dict[bytes, Record] = {}
    faults = []
    for path in sorted(store.rglob("*.[jJ][sS][oO][nN]")):
        if path.name.startswith(".") or SURVEYS in path.relative_to(store).parts:
            continue
        try:
            content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
            record = _decode(content)
        except OSError as error:
            faults.append(f"{path}: cannot read it: {error.strerror}")
        except ReportError as error:
            faults.append(f"{path}: {error}")
        else:
            # A checkout may have changed the line ends of one copy.
            records[hashlib.sha256(content.replace(b"\r", b"")).digest()] = record
    if faults:
        raise ReportError("\n".join(faults))
    return [records[key] for key in sorted(records, key=lambda key: (records[key].date, key))]


def _encode(record: Record) -> bytes:
    """JSON with one result or shape to a line, so that a record can be read in a review."""

    def dump(value: object) -> str:
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))

    members = [
        f'"{key}":[\n' + ",\n".join(map(dump, value)) + "\n]"
        if isinstance(value, list | tuple)
        else f'"{key}":{dump(value)}'
        for key, value in msgspec.to_builtins(record).items()
    ]
    return well_formed("{" + ",\n".join(members) + "}\n").encode("utf-8")


def _decode(content: bytes) -> Record:
    try:
        record = msgspec.json.decode(content, type=Record)
    except ValueError, msgspec.DecodeError, RecursionError:
        record = _decode_slowly(content)
    _check_format(record.format)
    for result in record.results:
        if result.shapes and not 0 <= min(result.shapes) <= max(result.shapes) < len(record.shapes):
            raise ReportError(f"damaged record: {result.id!r} names a shape that is not there")
        if result.held > result.runs:
            raise ReportError(f"damaged record: {result.id!r} held more often than it ran")
    return record


def _decode_slowly(content: bytes) -> Record:
    """Tells a newer format from damage, and takes the lone surrogates that msgspec refuses."""
    try:
        data = json.loads(content)
        if isinstance(data, dict) and isinstance(data.get("format"), int):
            _check_format(data["format"])
        return msgspec.json.decode(well_formed(json.dumps(data, ensure_ascii=False)), type=Record)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise ReportError(f"damaged record: {error}") from error


def _check_format(found: int) -> None:
    if found > FORMAT:
        raise ReportError(f"format {found} is newer than this clivet's {FORMAT}: upgrade clivet")
    if found < 1:
        raise ReportError(f"damaged record: there is no format {found}")
