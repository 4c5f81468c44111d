"""Where Claude Code keeps sessions: `projects/<folder>/<id>.jsonl`, with sub-agents beside it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from clivet_runtime.clis.events import Header
from clivet_runtime.clis.logs import Entry, Segment
from clivet_runtime.sessions import files
from clivet_runtime.sessions.records import decode_whole
from clivet_runtime.system.holders import running_since

_SUFFIX = ".jsonl"
_AGENT = "agent-"
_AGENT_LOG = re.compile(r"[/\\]subagents[/\\](workflows[/\\][^/\\]+[/\\])?agent-[^/\\]*\Z")
_NEAR_BYTES = 64 << 10
# The longer these are, the faster a search passes over a log that has neither.
_CUSTOM_TITLE = b'{"type":"custom-title","customTitle":'
_AI_TITLE = b'{"type":"ai-title","aiTitle":'
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TIMESTAMP = re.compile(rb'"timestamp":"([^"]+)"')


class _Title(Struct):
    customTitle: str = ""
    aiTitle: str = ""


class _AgentFacts(Struct):
    description: str = ""
    parentAgentId: str | None = None


class _Process(Struct):
    pid: int
    sessionId: str
    startedAt: float


def identify(log: Path) -> tuple[Path, str] | None:
    depth = len(log.relative_to(_session_folder(log)).parts) + 1 if _is_agent(log) else 1
    if log.suffix != _SUFFIX or len(log.parents) <= depth or log.parents[depth].name != "projects":
        return None
    return log.parents[depth].parent, log.stem.removeprefix(_AGENT)


def locate(home: Path, session_id: str) -> Path | None:
    projects = files.folders(home / "projects")
    found = [(0.0, "")]
    for project in projects:
        with suppress(OSError):
            log = os.path.join(project, session_id + _SUFFIX)
            found.append((os.stat(log).st_mtime, log))
    if log := max(found)[1]:
        return Path(log)
    if _UUID.fullmatch(session_id):
        return None
    agents = (entry for project in projects for entry in _agents_of(files.folders(project)))
    return next((Path(log) for _, agent_id, log in agents if agent_id == session_id), None)


def scan(home: Path) -> list[Entry]:
    entries: list[Entry] = []
    projects = files.folders(home / "projects")
    for project in projects:
        logs, folders = files.listing(project, _SUFFIX)
        inside, stem = project + os.sep, slice(-len(_SUFFIX))
        entries += [(changed, name[stem], inside + name) for name, changed in logs.items()]
        entries += _agents_of(folders)
    if len(projects) > 1 and len({entry[1] for entry in entries}) < len(entries):
        # A session that changed its directory has left an older copy behind.
        return list({entry[1]: entry for entry in sorted(entries)}.values())
    return entries


def names(home: Path, entries: list[Entry]) -> dict[str, str]:
    return {
        session_id: name
        for _, session_id, log in entries
        if (name := _agent_facts(log).description if _is_agent(log) else _title(log))
    }


def segments(home: Path, log: Path) -> list[Segment]:
    return [Segment(log)]


def header(log: Path) -> Header:
    if not _is_agent(log):
        return Header()
    return Header(parent=_agent_facts(log).parentAgentId or _session_folder(log).name)


def markers(log: Path) -> list[str]:
    return []


def children(home: Path, log: Path) -> list[tuple[str, Path]]:
    """Sub-agents of any depth share their main session's folder."""
    folder, parent = log.with_suffix(""), None
    if _is_agent(log):
        folder, parent = _session_folder(log), log.stem.removeprefix(_AGENT)
    found = [
        (_started(Path(child)), agent_id, child)
        for _, agent_id, child in _agents_of([str(folder)])
        if _agent_facts(child).parentAgentId == parent
    ]
    return [(agent_id, Path(child)) for _, agent_id, child in sorted(found)]


def holders(home: Path, session_id: str, log: Path) -> list[int]:
    if _is_agent(log):
        session_id = _session_folder(log).name
    notes = [files.read_json(path, _Process) for path in home.glob("sessions/*.json")]
    return sorted(
        note.pid
        for note in notes
        if note and note.sessionId == session_id and running_since(note.pid, note.startedAt / 1000)
    )


def nudge_arguments(session_id: str, text: str, held: bool) -> list[str] | None:
    # A second process would fork the conversation: see the claim two-writers-diverge.
    return None if held else ["--resume", session_id, "--print", text]


def _is_agent(log: str | Path) -> bool:
    return _AGENT in str(log) and bool(_AGENT_LOG.search(str(log)))


def _session_folder(agent_log: Path) -> Path:
    return agent_log.parents[3 if agent_log.parents[1].name == "workflows" else 1]


def _agents_of(session_folders: list[str]) -> Iterator[Entry]:
    for folder in session_folders:
        inside = f"{folder}{os.sep}subagents"
        if os.access(inside, os.F_OK):
            for place in (inside, *files.folders(f"{inside}{os.sep}workflows")):
                for name, changed in files.listing(place, _SUFFIX)[0].items():
                    if name.startswith(_AGENT):
                        yield changed, name[len(_AGENT) : -len(_SUFFIX)], place + os.sep + name


def _agent_facts(log: str | Path) -> _AgentFacts:
    path = str(log).removesuffix(_SUFFIX) + ".meta.json"
    return files.read_json(path, _AgentFacts) or _AgentFacts()


def _started(log: Path) -> bytes:
    stamps = (_TIMESTAMP.search(line) for line in files.head_of(log, _NEAR_BYTES))
    return next((stamp[1] for stamp in stamps if stamp), b"still empty")


def _title(log: str) -> str:
    """Claude Code keeps writing the title again, so that it stays near the end."""
    data = files.last_bytes(log, _NEAR_BYTES)
    title = _last_title(data, _CUSTOM_TITLE)
    # Recent versions leave it out after a second compaction, but also save it apart.
    apart = f"{log.removesuffix(_SUFFIX)}{os.sep}custom-title.json"
    if not title and os.access(apart, os.F_OK):
        title = (files.read_json(apart, _Title) or _Title()).customTitle
    return title or _last_title(data, _AI_TITLE)


def _last_title(data: bytes, opener: bytes) -> str:
    for line in files.lines_with(data, opener):
        if title := decode_whole(line[line.rfind(opener) :], _Title):
            return str(title.customTitle or title.aiTitle)
    return ""
