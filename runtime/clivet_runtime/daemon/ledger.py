"""Changes to the store. A state change and its events commit together, or not at all."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePath
from typing import Any, Protocol

from clivet_runtime.daemon import budget
from clivet_runtime.daemon.records import Event, Task
from clivet_runtime.daemon.store import Store
from clivet_runtime.errors import DispatchError
from clivet_runtime.identity import Caller

_LOGGED_CHARACTERS = 4000


class Files(Protocol):
    def write(self, task: str, name: str, text: str) -> str:
        """Keep a text in the task's folder, and return the file's path."""

    def read(self, task: str, name: str) -> str: ...


class Processes(Protocol):
    """What the task logic asks of the agents' processes. No call waits or fails."""

    def wake(self, task: str) -> None:
        """The task has new input. Start a process unless one can take it."""

    def stop(self, task: str) -> None: ...

    def alive(self, task: str) -> bool: ...

    def decide(self, task: str, native: str, allow: bool, reason: str) -> None: ...


class Ledger:
    """`changed` hears, after each commit, the ids of the tasks and the callers that it touched."""

    def __init__(
        self,
        store: Store,
        files: Files,
        clock: Callable[[], float],
        changed: Callable[[set[str], set[str]], None],
    ) -> None:
        self.store = store
        self.files = files
        self.clock = clock
        self._changed = changed
        self._effects: list[Callable[[], object]] | None = None
        self._topics: set[str] = set()
        self._mailed: set[str] = set()

    @contextmanager
    def change(self) -> Iterator[None]:
        """One transaction. Inside another, it is part of that one."""
        if self._effects is not None:
            yield
            return
        effects: list[Callable[[], object]] = []
        self._effects = effects
        self._topics, self._mailed = topics, mailed = set[str](), set[str]()
        try:
            with self.store.transaction():
                yield
        finally:
            self._effects = None
        for effect in effects:
            effect()
        self._changed(topics | mailed, mailed)

    def then(self, effect: Callable[[], object]) -> None:
        """Do something once the change has committed."""
        assert self._effects is not None
        self._effects.append(effect)

    def save(self, task: Task) -> None:
        task.updated = self.clock()
        self.store.update(task)
        self._topics |= {task.id, task.owner}

    def record(self, task: Task, kind: str, **data: object) -> int:
        """Add an event to the task's log."""
        self._topics.add(task.id)
        return self.store.add_event(task.id, self.clock(), kind, data)

    def post(self, to: str, task: Task, kind: str, /, news: bool = True, **data: Any) -> int:
        """Add an event that `to` is to be handed. Only news wakes anyone."""
        seq = self.record(task, kind, **data)
        self.store.post(seq, to, task.id, kind, news)
        self._mailed.add(to)
        return seq

    def take(self, recipient: str, seq: int) -> bool:
        """Remove an event from the recipient's mail. False if it was gone already."""
        self._mailed.add(recipient)
        return self.store.take_mail(seq, recipient)

    def shortened(self, task: Task, name: str, text: str) -> dict[str, Any]:
        """Event fields for a question, note or request. A long one is kept whole in a file."""
        if (ends := budget.both_ends(text)) == text:
            return {"text": text}
        return {"text": ends, "size": len(text), "path": self.files.write(task.id, name, text)}

    def whole(self, event: Event) -> dict[str, Any]:
        """The event's fields with all of its text, unless the file that holds that is gone."""
        if is_shortened(event.data):
            # By its name, as the data directory may have been moved.
            with suppress(OSError, ValueError):
                text = self.files.read(event.task, PurePath(event.data["path"]).name)
                return event.data | {"text": text}
        return event.data

    def task(self, id: str) -> Task:
        if task := self.store.task(id):
            return task
        raise DispatchError(f"there is no task {id[:80]!r}; `dispatch status` lists yours")

    def find(self, owner: Caller | str, word: str) -> Task:
        """The task with this id, or that `owner` gave this name."""
        return self.store.named(str(owner), word) or self.task(word)

    def line(self, task: Task) -> list[Task]:
        """The task and its ancestors, nearest first."""
        return [task, *self.line(self.task(task.parent))] if task.parent else [task]

    def tree(self, task: Task) -> list[Task]:
        """The task and its descendants."""
        return [
            task,
            *(each for child in self.store.children(task.id) for each in self.tree(child)),
        ]


def excerpt(text: str) -> str:
    """As much of a text as the task's log keeps. The CLI's own log has all of it."""
    return text if len(text) <= _LOGGED_CHARACTERS else text[:_LOGGED_CHARACTERS] + "…"


def is_shortened(data: dict[str, Any]) -> bool:
    """Whether an event's fields hold only part of a text that was to be handed over."""
    return data.get("text") is not None and data.get("size", 0) > len(data["text"])


def cut_fields(data: dict[str, Any]) -> list[str]:
    """The fields of an event that hold only part of their text."""
    return [
        name
        for name, value in data.items()
        if (name == "text" and is_shortened(data))
        or (isinstance(value, str) and value[_LOGGED_CHARACTERS:] == "…")
    ]
