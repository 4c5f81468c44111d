"""OpenCode's database: a session has messages, and a message has parts."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
lazy from sqlite3 import Connection

from clivet_runtime.clis.events import Header
from clivet_runtime.clis.logs import Listed
from clivet_runtime.clis.signals import Usage

_SESSIONS = """
select id, time_updated, title, directory, version, parent_id, time_archived,
    model ->> 'providerID', model ->> 'id'
from session where ?1 is null or id = ?1 order by time_created, id"""
_MESSAGES = """
select message.id, cast(message.data as blob), cast(part.data as blob)
from message left join part on part.message_id = message.id
where message.session_id = ? order by message.time_created, message.id, part.id"""
_PROMPTS = """
select count(*) from message
where session_id = ? and data ->> 'role' = 'user' and exists (
    select 1 from part where message_id = message.id
        and data ->> 'type' = 'text' and not coalesce(data ->> 'synthetic', 0))"""
_SPENT = """
with recursive family(id) as (
    select ? union select session.id from session join family on parent_id = family.id)
select total(data ->> '$.tokens.input') + total(data ->> '$.tokens.cache.write'),
    total(data ->> '$.tokens.output') + total(data ->> '$.tokens.reasoning'),
    total(data ->> '$.tokens.cache.read'), total(data ->> 'cost')
from message where session_id in family"""


def file(home: Path) -> Path:
    return home / "opencode.db"


def listed(db: Connection, session_id: str | None) -> Iterator[Listed]:
    for row in db.execute(_SESSIONS, (session_id,)):
        id, updated, title, directory, version, parent, archived, provider, model = row
        header = Header(id, directory, version, provider, model=model, parent=parent)
        yield Listed(id, updated / 1000, title, header, ("archived",) if archived else ())


def records(db: Connection, session_id: str) -> Iterator[bytes]:
    """One for each message, with its parts."""
    for (_, info), rows in groupby(db.execute(_MESSAGES, (session_id,)), lambda row: row[:2]):
        parts = b",".join(part for _, _, part in rows if part)
        yield b'{"info":%b,"parts":[%b]}' % (info, parts)


def prompts(db: Connection, session_id: str) -> int:
    """How many messages the session has been given."""
    return int(db.execute(_PROMPTS, (session_id,)).fetchone()[0])


def spent(db: Connection, session_id: str) -> Usage:
    """By the session and its sub-agents, since it began."""
    fresh, written, cached, cost = db.execute(_SPENT, (session_id,)).fetchone()
    return Usage(int(fresh + cached), int(written), int(cached), cost)


def holders(home: Path, session_id: str, log: Path) -> list[int]:
    """Every OpenCode has the database open, and none says which session it works on."""
    return []


def nudge_arguments(session_id: str, text: str, held: bool) -> None:
    """There is no safe way, since a process that holds the session cannot be seen."""
