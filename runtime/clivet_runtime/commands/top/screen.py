"""What is on the screen, and what each key does to it."""

from rich.console import Console
from rich.text import Text

from clivet_runtime.commands.top import board, conversation
from clivet_runtime.commands.top.board import Row
from clivet_runtime.daemon.records import Task
from clivet_runtime.daemon.store import Store

_FAR = 1 << 30


class Screen:
    """Shows the board, or with `opened` that task's conversation."""

    def __init__(self, console: Console, opened: str | None, *, everything: bool) -> None:
        self._console = console
        self._opened = opened
        self._everything = everything
        self._ids: list[str] = []
        # By id, so that the selection stays on its task when new ones come in above.
        self._selected = opened
        self._first = 0
        self._back = 0
        self._wrapped: tuple[object, list[Text]] = (None, [])

    def press(self, key: str) -> bool:
        """False if the key ends the view."""
        page = max(1, self._console.height - 4)
        moves = {"up": -1, "k": -1, "down": 1, "j": 1, "page-up": -page, "page-down": page}
        move = (moves | {"home": -_FAR, "end": _FAR}).get(key, 0)
        if self._opened:
            self._back = max(0, self._back - move)
            if key in ("escape", "left"):
                self._opened = None
        elif self._selected in self._ids:
            place = self._ids.index(self._selected) + move
            self._selected = self._ids[max(0, min(place, len(self._ids) - 1))]
            if key in ("enter", "right"):
                self._opened, self._back = self._selected, 0
        if key == "a":
            self._everything = not self._everything
        return key not in ("q", "interrupt")

    def frame(self, store: Store | None, now: float) -> list[Text]:
        """Exactly one screenful."""
        width, height = self._console.size
        room = max(2, height - 1)
        if store and (task := self._task(store)):
            lines, keys = self._talk(store, task, now, room), "q quit  esc back  ↑↓ scroll"
        else:
            lines = self._board(store, now, room)
            keys = f"q quit  enter open  ↑↓ select  a {'recent' if self._everything else 'all'}"
        lines += [Text()] * (room - len(lines))
        lines.append(Text(keys, "dim"))
        for line in lines:
            line.truncate(width, overflow="ellipsis")
        return lines

    def whole(self, store: Store | None, now: float) -> list[Text]:
        """All of the view, for output that is not a terminal."""
        if store and (task := self._task(store)):
            return [*conversation.pinned(store, task, now), *self._said(store, task)]
        entries = self._entries(store, now)
        return board.draw(store, entries, now, _FAR) if store and entries else [self._empty()]

    def _task(self, store: Store) -> Task | None:
        task = store.task(self._opened) if self._opened else None
        self._opened = task.id if task else None
        return task

    def _entries(self, store: Store | None, now: float) -> list[str | Row]:
        since = 0 if self._everything else now - board.RECENT_SECS
        return board.listing(store, since) if store else []

    def _empty(self) -> Text:
        return Text("No tasks." if self._everything else "No tasks in the last hour.")

    def _board(self, store: Store | None, now: float, room: int) -> list[Text]:
        entries = self._entries(store, now)
        places = {entry.task.id: at for at, entry in enumerate(entries) if isinstance(entry, Row)}
        self._ids = list(places)
        if not (store and places):
            return [self._empty()]
        if self._selected is None or self._selected not in places:
            self._selected = self._ids[0]
        at, rows = places[self._selected], room - 1
        self._first = max(0, at - rows + 1, min(self._first, at - 1, len(entries) - rows))
        width = self._console.width
        lines = board.draw(store, entries[self._first : self._first + rows], now, width)
        chosen = lines[1 + at - self._first]
        chosen.truncate(width, overflow="ellipsis", pad=True)
        chosen.stylize("reverse")
        return lines

    def _talk(self, store: Store, task: Task, now: float, room: int) -> list[Text]:
        summary, *waiting = conversation.pinned(store, task, now)
        width = self._console.width
        wrapped = [part for line in waiting for part in line.wrap(self._console, width)]
        top = [summary, *wrapped][: max(1, room // 2)]
        top.append(Text("─" * width, "dim"))
        before = len(self._wrapped[1])
        said, room = self._said(store, task), room - len(top)
        if self._back:
            # Someone who has scrolled up is reading, so new lines must not move the page.
            self._back += max(0, len(said) - before)
        self._back = min(self._back, max(0, len(said) - room))
        end = len(said) - self._back
        return top + [line.copy() for line in said[max(0, end - room) : end]]

    def _said(self, store: Store, task: Task) -> list[Text]:
        width = self._console.width
        key = (task.id, width, [event.seq for event in store.events(task.id, tail=1)])
        if key != self._wrapped[0]:
            events = store.events(task.id, tail=conversation.EVENTS)
            self._wrapped = key, list(conversation.lines(events, self._console, width))
        return self._wrapped[1]
