"""Where Grok keeps sessions: a folder each, at `sessions/<encoded directory>/<id>/`."""

import os
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from clivet_runtime.clis.events import Header
from clivet_runtime.clis.logs import Entry, Segment
from clivet_runtime.sessions import files
from clivet_runtime.system.holders import writers

_LOG = "updates.jsonl"


class _Info(Struct, frozen=True):
    id: str | None = None
    cwd: str | None = None


class _Summary(Struct):
    info: _Info = _Info()
    generated_title: str | None = None
    current_model_id: str | None = None
    session_kind: str | None = None
    parent_session_id: str | None = None


class _Link(Struct):
    child_session_id: str
    started_at: str = ""


def identify(log: Path) -> tuple[Path, str] | None:
    if log.name != _LOG or len(log.parents) < 4 or log.parents[2].name != "sessions":
        return None
    return log.parents[3], log.parent.name


def locate(home: Path, session_id: str) -> Path | None:
    logs = (Path(project, session_id, _LOG) for project in files.folders(home / "sessions"))
    return next((log for log in logs if log.is_file()), None)


def scan(home: Path) -> list[Entry]:
    entries = []
    for project in files.folders(home / "sessions"):
        with suppress(OSError):
            for session_id in os.listdir(project):
                log = f"{project}{os.sep}{session_id}{os.sep}{_LOG}"
                try:
                    entries.append((os.stat(log).st_mtime, session_id, log))
                except OSError:
                    continue  # It has had no prompt yet, or is no session.
    return entries


def names(home: Path, entries: list[Entry]) -> dict[str, str]:
    return {id: name for _, id, log in entries if (name := _summary(log).generated_title)}


def segments(home: Path, log: Path) -> list[Segment]:
    return [Segment(log)]


def header(log: Path) -> Header:
    summary = _summary(str(log))
    parent = _parent(log) if (summary.session_kind or "").startswith("subagent") else None
    return Header(
        id=summary.info.id,
        directory=summary.info.cwd,
        model=summary.current_model_id,
        parent=parent,
        forked_from=summary.parent_session_id,
    )


def markers(log: Path) -> list[str]:
    return []


def children(home: Path, log: Path) -> list[tuple[str, Path]]:
    links = [files.read_json(path, _Link) for path in log.parent.glob("subagents/*/meta.json")]
    ids = [id for _, id in sorted((k.started_at, k.child_session_id) for k in links if k)]
    # Older versions create a sub-agent's log only once its model has answered.
    return [(id, locate(home, id) or log.parents[1] / id / _LOG) for id in ids]


def holders(home: Path, session_id: str, log: Path) -> list[int]:
    # Grok takes no lock, but keeps this file open for as long as the session is loaded.
    return writers(log.with_name("events.jsonl"))


def nudge_arguments(session_id: str, text: str, held: bool) -> list[str] | None:
    # A second process would fork the conversation: see the claim two-writers-diverge.
    return None if held else ["--resume", session_id, "-p", text]


def _summary(log: str) -> _Summary:
    return files.read_json(log.removesuffix(_LOG) + "summary.json", _Summary) or _Summary()


def _parent(log: Path) -> str | None:
    """Only the parent has a link. It is most likely the nearest older session of the project."""
    child, own_project = log.parent.name, str(log.parents[1])
    for project in dict.fromkeys([own_project, *files.folders(log.parents[2])]):
        for folder in sorted(files.folders(project), reverse=True):
            if os.path.isdir(os.path.join(folder, "subagents", child)):
                return os.path.basename(folder)
    return None
