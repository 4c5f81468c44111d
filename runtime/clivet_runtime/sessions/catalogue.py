"""Listing, searching and naming the sessions of several homes."""

import heapq
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from clivet_runtime import clis
from clivet_runtime.clis.events import LogError
from clivet_runtime.clis.logs import Entry
from clivet_runtime.sessions.homes import Home
from clivet_runtime.sessions.rows import Rows, session_at
from clivet_runtime.sessions.session import Session
from clivet_runtime.text import one_line

DEFAULT_ROWS = 15
_CANDIDATES_SHOWN = 10


class Row(msgspec.Struct):
    """One session in a listing. Without a log it has only a name, an id and the index's time."""

    cli: str
    id: str
    updated: float
    name: str | None = None
    prompt: str | None = None
    size: int | None = None
    directory: str | None = None
    model: str | None = None
    markers: list[str] = []
    path: str | None = None


class Catalogue:
    def __init__(self, homes: Iterable[Home]) -> None:
        self.homes = list(homes)

    def rows(
        self, query: str = "", active_within: float | None = None, limit: int = DEFAULT_ROWS
    ) -> list[Row]:
        """The newest sessions whose name or id contains `query`, in any letter case."""
        newest = [
            (entry, home)
            for home in self.homes
            for entry in heapq.nlargest(limit, _matching(home, query, active_within))
        ]
        newest = heapq.nlargest(limit, newest, key=lambda pair: pair[0])
        rows = []
        for home in self.homes:
            entries = [entry for entry, owner in newest if owner is home]
            names = clis.get(home.cli).sessions.store.names(home.path, entries) if entries else {}
            rows += [_row(home, entry, names.get(entry[1])) for entry in entries]
        return sorted(rows, key=lambda row: (row.updated, row.id), reverse=True)

    def resolve(self, text: str) -> Session:
        """The one session that `text` means: an id, its start, a name, `@name` or a log's path."""
        text = text.strip()
        cli, _, rest = text.partition(":")
        cli = cli.lower()
        if rest and clis.exists(cli):
            return Catalogue(home for home in self.homes if home.cli == cli).resolve(rest)
        exact = [session for home in self.homes if (session := home.find(text))]
        if len(exact) == 1:
            return exact[0]
        if os.path.isfile(text):
            return open_log(Path(text))
        match self._candidates(text):
            case []:
                raise LogError(f"no session has the id, name or path {one_line(text)!r}")
            case [((_, session_id, log), home, _)] if log:
                return session_at(home.cli, session_id, home.path, Path(log))
            case [((_, session_id, _), home, _)]:
                raise LogError(f"{home.cli} lists session {session_id}, but its log is gone")
            case several:
                raise LogError(_ambiguous(text, several))

    def _candidates(self, text: str) -> list[tuple[Entry, Home, str]]:
        wanted = text.casefold()
        found = []
        for home in self.homes:
            store = clis.get(home.cli).sessions.store
            entries = list(store.scan(home.path))
            names = store.names(home.path, entries)
            for entry in entries:
                name = names.get(entry[1], "")
                named = name and name.strip().casefold() in (wanted, wanted.removeprefix("@"))
                if named or (wanted and entry[1].casefold().startswith(wanted)):
                    found.append((entry, home, name))
        return sorted(found, key=lambda candidate: candidate[0], reverse=True)


def open_log(path: Path) -> Session:
    """The session in a log file, also one that was copied out of its home and renamed."""
    path = path.absolute()
    names = [cli for cli in clis.names() if not isinstance(clis.get(cli).sessions.store, Rows)]
    # A path proves nothing: any log may have been copied to `projects/app/`, where Claude's are.
    placed = [
        Session(cli, known[1], known[0], path)
        for cli in names
        if (known := clis.get(cli).sessions.store.identify(path))
    ]
    for session in (*placed, *(Session(cli, path.stem, path.parent, path) for cli in names)):
        head = session.head()
        if head.events or head.header.id:
            return (
                session if session in placed else replace(session, id=head.header.id or path.stem)
            )
    if placed:
        return placed[0]
    raise LogError(f"{path} is not a session log of {', '.join(names)}")


def _matching(home: Home, query: str, active_within: float | None) -> Iterable[Entry]:
    store = clis.get(home.cli).sessions.store
    entries = store.scan(home.path)
    if active_within is not None:
        since = time.time() - active_within
        entries = [entry for entry in entries if entry[0] >= since]
    if not (wanted := query.strip().casefold()):
        return entries
    entries = list(entries)
    names = store.names(home.path, entries)
    return [
        entry
        for entry in entries
        if wanted in entry[1].casefold() or wanted in names.get(entry[1], "").casefold()
    ]


def _row(home: Home, entry: Entry, name: str | None) -> Row:
    updated, session_id, log = entry
    row = Row(home.cli, session_id, updated, name, markers=["no log"])
    if not log:
        return row
    session = session_at(home.cli, session_id, home.path, Path(log))
    with suppress(OSError):
        glance = session.glance()
        header = glance.header
        row.prompt = one_line(glance.events[0].text) if glance.events else None
        row.size, row.directory, row.model = session.size(), header.directory, header.model
        row.path = log
        row.markers = [
            *(["sub-agent"] if header.parent else ["fork"] if header.forked_from else []),
            *session.markers(),
        ]
    return row


def _ambiguous(text: str, candidates: list[tuple[Entry, Home, str]]) -> str:
    lines = [
        f"  {home.cli}:{session_id}  {one_line(name, 60)}".rstrip()
        for (_, session_id, _), home, name in candidates[:_CANDIDATES_SHOWN]
    ]
    if len(candidates) > len(lines):
        lines.append(f"  and {len(candidates) - len(lines):,} more")
    return "\n".join([f"{one_line(text)!r} is ambiguous; name one of these:", *lines])
