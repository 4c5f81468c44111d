"""The list of tasks: one row each, grouped by session, newest first, children indented."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from clivet_runtime import render
from clivet_runtime.daemon.records import Task
from clivet_runtime.daemon.store import Store
from clivet_runtime.text import one_line

RECENT_SECS = 3600
_LEAST_ACTIVITY = 16
_WIDEST = 32
_GAP = "  "
_COLOURS = {
    "running": "green",
    "background": "green",
    "queued": "cyan",
    "waiting": "yellow",
    "approval": "bold yellow",
    "stalled": "yellow",
    "failed": "red",
    "interrupted": "red",
}


class Row(NamedTuple):
    task: Task
    depth: int


class Column(NamedTuple):
    title: str
    cell: Callable[[Row, float], str]
    # On a narrow screen the highest goes first.
    spare: int = 0


def _time(row: Row, now: float) -> str:
    task = row.task
    if task.working:
        return render.duration(now - (task.turn_started or task.created))
    return f"{render.duration(now - task.updated)} ago"


COLUMNS = (
    Column("TASK", lambda row, _: "  " * row.depth + one_line(row.task.label)),
    Column("STATE", lambda row, _: row.task.state),
    Column("AGENT", lambda row, _: row.task.agent, 1),
    Column("TIER", lambda row, _: row.task.tier, 6),
    Column("MODEL", lambda row, _: one_line(row.task.model or row.task.asked_model or ""), 8),
    Column("TURN", lambda row, _: str(row.task.turn), 7),
    Column("TOOLS", lambda row, _: str(row.task.tool_count), 5),
    Column("TOKENS", lambda row, _: render.tokens(row.task.usage.total), 3),
    Column("COST", lambda row, _: render.cost(row.task.usage.view()), 4),
    Column("TIME", _time, 2),
)


def listing(store: Store, since: float) -> list[str | Row]:
    """Each session's name, followed by its rows."""
    tasks = {task.id: task for task in [*store.working(), *store.recent(since=since)]}
    for task in list(tasks.values()):
        while task.parent and task.parent not in tasks and (parent := store.task(task.parent)):
            task = tasks[parent.id] = parent
    below: dict[str | None, list[Task]] = defaultdict(list)
    for task in sorted(tasks.values(), key=lambda task: task.created, reverse=True):
        below[task.parent if task.parent in tasks else None].append(task)

    def rows(task: Task, depth: int) -> Iterator[Row]:
        yield Row(task, depth)
        for child in below[task.id]:
            yield from rows(child, depth + 1)

    sessions: dict[str, list[str | Row]] = {}
    for task in below[None]:
        sessions.setdefault(task.owner, [task.owner]).extend(rows(task, 1))
    return [entry for entries in sessions.values() for entry in entries]


def draw(store: Store, entries: list[str | Row], now: float, width: int) -> list[Text]:
    """The column titles, then a line for each entry."""
    rows = [entry for entry in entries if isinstance(entry, Row)]
    notes = {row.task.id: situation(store, row.task) for row in rows}
    cells = {
        row.task.id: {c.title: c.cell(row, now) for c in COLUMNS} | {"STATE": notes[row.task.id][0]}
        for row in rows
    }
    widths = {
        c.title: min(_WIDEST, max([len(c.title), *(cell_len(r[c.title]) for r in cells.values())]))
        for c in COLUMNS
    }
    for column in sorted(COLUMNS, key=lambda column: -column.spare):
        room = width - sum(widths.values()) - len(_GAP) * len(widths)
        if column.spare and room < (_LEAST_ACTIVITY if column.spare > 2 else -len(_GAP)):
            del widths[column.title]
    widths["TASK"] = min(widths["TASK"], max(8, width - widths["STATE"] - len(_GAP)))

    def line(values: dict[str, str], activity: str) -> Text:
        text = Text()
        for title, size in widths.items():
            cell = Text(values[title], _COLOURS.get(values[title], "") if title == "STATE" else "")
            cell.truncate(size, overflow="ellipsis", pad=True)
            text.append(cell).append(_GAP)
        if width - text.cell_len >= len("ACTIVITY"):
            text.append(activity)
        text.rstrip()
        return text

    titles = line({title: title for title in widths}, "ACTIVITY")
    titles.stylize("dim")
    return [titles] + [
        line(cells[entry.task.id], notes[entry.task.id][1])
        if isinstance(entry, Row)
        else Text(one_line(entry), "bold")
        for entry in entries
    ]


def situation(store: Store, task: Task) -> tuple[str, str]:
    """One word for what matters most about a task now, and a line to go with it."""
    if requests := store.open_requests(task.id):
        return "approval", one_line(f"{requests[0].id}: {requests[0].summary}")
    asked = [each for each in store.questions(task.id) if each.answer is None]
    activity = f"{asked[0].id}: {asked[0].text}" if asked else task.error or task.last_tool or ""
    flags = {
        "detached": task.detached,
        "stalled": task.stalled,
        "background": task.background and task.state == "idle",
    }
    return next((flag for flag, on in flags.items() if on), task.state), one_line(activity)
