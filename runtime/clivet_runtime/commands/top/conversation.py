"""One task's conversation, below whatever waits for an answer."""

from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from clivet_runtime import render
from clivet_runtime.daemon import views
from clivet_runtime.daemon.records import Event, Task
from clivet_runtime.daemon.store import Store
from clivet_runtime.text import one_line, printable

EVENTS = 300
_BOOKKEEPING = ("session", "model", "turn", "delivered", "unknown")
_STYLES = {
    "input": "cyan",
    "question": "yellow",
    "approval": "yellow",
    "blocked": "red",
    "failed": "red",
    "interrupted": "red",
    "tool_failed": "red",
    "result": "green",
}
_SPOKEN = ("input", "text", "result", "question", "note")


def pinned(store: Store, task: Task, now: float) -> list[Text]:
    status = views.status(store, task)
    waiting = [f"approval {each['id']}: {each['summary']}" for each in status["requests"]]
    waiting += [f"question {each['id']}: {each['text']}" for each in status["questions"]]
    return [
        Text(render.progress(status, now), "bold"),
        *(Text(one_line(line, 400), "bold yellow") for line in waiting),
    ]


def lines(events: list[Event], console: Console, width: int) -> Iterator[Text]:
    """Each event's heading. What was said follows it, indented, so it cannot pose as one."""
    events = [event for event in events if event.kind not in _BOOKKEEPING]
    for event, following in zip(events, [*events[1:], None], strict=False):
        # The log keeps an excerpt of each message, and the turn's result repeats the last in full.
        if event.kind == "text" and following and following.kind == "result":
            continue
        entry = views.log_entry(event)
        said = event.data.get("text") if event.kind in _SPOKEN else None
        if said:
            keys = ("by", "turn", "question", "sibling", "status", "cause")
            entry["data"] = {key: event.data[key] for key in keys if key in event.data}
        _, _, heading = render.log_entry(entry).partition(" ")
        yield Text(heading, _STYLES.get(event.kind, "dim"))
        for line in Text(printable(said)).wrap(console, max(1, width - 2)) if said else ():
            yield Text("  ") + line
