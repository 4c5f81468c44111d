"""Handing events over: first what a reply would hold, and only later that it was written out."""

from collections.abc import Sequence
from typing import NamedTuple

from clivet_runtime import replies
from clivet_runtime.daemon import budget, wording
from clivet_runtime.daemon.ledger import Ledger, is_shortened
from clivet_runtime.daemon.records import NO_USAGE, Event, Task
from clivet_runtime.errors import DispatchError
from clivet_runtime.text import count


class Offer(NamedTuple):
    items: list[replies.Item]
    left: int

    @property
    def seqs(self) -> list[int]:
        return [item["seq"] for item in self.items]

    @property
    def text(self) -> str:
        more = (
            [f"{count(self.left, 'more item')}: run `dispatch inbox` again."] if self.left else []
        )
        return "\n\n".join([*(item["text"] for item in self.items), *more])


def mark(seqs: Sequence[int]) -> str:
    """A name for a batch."""
    return f"{min(seqs)}-{max(seqs)}" if seqs else ""


class Delivery:
    """Where a method takes `tasks`, an empty list means all of them."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._store = ledger.store

    def news(
        self, recipient: str, tasks: Sequence[str] = (), after: int = 0, limit: int = -1
    ) -> list[replies.News]:
        return [
            {
                "seq": event.seq,
                "task": event.task,
                "kind": event.kind,
                "line": wording.headline(self._ledger.task(event.task), event),
            }
            for event in self._store.news(recipient, tasks, after, limit)
        ]

    def offer(self, recipient: str, tasks: Sequence[str] = ()) -> Offer:
        items = budget.pick(map(self.item, self._store.mail(recipient, tasks)))
        return Offer(items, self._store.count_mail(recipient, tasks) - len(items))

    def commit(self, recipient: str, seqs: Sequence[int], route: str) -> None:
        """The offer reached the recipient. Saying so twice changes nothing."""
        with self._ledger.change():
            handed: dict[str, list[int]] = {}
            for seq in seqs:
                if self._ledger.take(recipient, seq):
                    event = self._store.event(seq)
                    handed.setdefault(event.task, []).append(seq)
                    if event.kind == "result":
                        self._store.mark_given(event.task, event.data["turn"])
            for id, events in handed.items():
                self._log(self._ledger.task(id), recipient, route, mark(seqs), events)

    def offer_result(self, task: Task, turn: int | None, force: bool) -> replies.Result:
        if (result := self._store.result(task.id, turn)) is None:
            which = "yet" if turn is None else f"for turn {turn}"
            hint = "`dispatch wait` for it" if task.working else f"see `dispatch log {task.id}`"
            raise DispatchError(f"{task.label} has no result {which}; it is {task.state}: {hint}")
        item = self.item(self._store.event(result.seq), force)
        data = item["data"]
        return {
            "seq": result.seq,
            "task": task.id,
            "turn": data["turn"],
            "status": data["status"],
            "path": data["path"],
            "body": data["text"],
            "text": item["text"],
            "cut": [{"data": "body"}.get(field, field) for field in item["cut"]],
            "cause": data["cause"],
            "usage": data.get("usage") or NO_USAGE.view(),
        }

    def commit_result(self, recipient: str, result: replies.Result) -> None:
        """Only the task's owner uses a result up, so nobody can take one from under it."""
        if result["body"] is not None and (task := self._store.task(result["task"])):
            with self._ledger.change():
                if recipient == task.owner:
                    self._store.mark_given(task.id, result["turn"])
                self._log(task, recipient, "result", mark([result["seq"]]), [result["seq"]])

    def item(self, event: Event, force: bool = False) -> replies.Item:
        data = event.data
        if event.kind == "result" and not force:
            result = self._store.result(event.task, data["turn"])
            if result and result.given:
                data["text"] = None
        elif event.kind == "question" and (question := self._store.question(data["question"])):
            data["answered"] = question.answer is not None
        text = wording.item(self._ledger.task(event.task), event)
        whole = self._ledger.whole(event)
        return {
            "seq": event.seq,
            "task": event.task,
            "kind": event.kind,
            "text": text,
            "data": whole,
            "cut": [name for name, it in (("text", data), ("data", whole)) if is_shortened(it)],
        }

    def _log(self, task: Task, recipient: str, route: str, batch: str, events: list[int]) -> None:
        self._ledger.record(
            task, "delivered", to=recipient, route=route, batch=batch, events=events
        )
