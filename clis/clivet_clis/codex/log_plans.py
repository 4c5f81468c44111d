"""What makes a Codex thread start turns by itself: goals and automations."""

import tomllib
from pathlib import Path

import msgspec

from clivet_runtime.clis.events import LogError
from clivet_runtime.clis.logs import Goal
from clivet_runtime.sessions.database import read_table

_TABLE = "thread_goals"


class _GoalRow(msgspec.Struct):
    thread_id: str
    objective: str
    status: str
    tokens_used: int | None = None
    token_budget: int | None = None
    updated_at_ms: int = 0


def goals(home: Path) -> list[Goal]:
    # The number in the name goes up with the schema, and the older file stays behind.
    databases = sorted(home.glob("goals*.sqlite"), key=lambda path: (len(path.name), path.name))
    if not databases:
        return []
    database = databases[-1]
    table = read_table(database, _TABLE)
    if table is None:
        raise LogError(f"{database} has no {_TABLE} table, so it is not a goals database")
    try:
        rows = msgspec.convert(table, list[_GoalRow])
    except msgspec.ValidationError as error:
        raise LogError(f"{database} keeps goals in a form that is not known: {error}") from None
    return [
        Goal(
            row.thread_id,
            row.objective,
            row.status,
            row.tokens_used,
            row.token_budget,
            row.updated_at_ms / 1000,
        )
        for row in sorted(rows, key=lambda row: row.updated_at_ms, reverse=True)
    ]


def automations(home: Path) -> list[str]:
    """The desktop app writes these files; the CLI has no way to make one."""
    threads = []
    for path in sorted(home.glob("automations/*/automation.toml")):
        try:
            automation = tomllib.loads(path.read_text("utf-8-sig"))
        except (OSError, ValueError) as error:
            raise LogError(f"cannot read {path}: {error}") from None
        thread = automation.get("target_thread_id")
        if isinstance(thread, str) and str(automation.get("status", "active")).lower() == "active":
            threads.append(thread)
    return threads
