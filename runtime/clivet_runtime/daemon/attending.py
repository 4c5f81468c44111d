"""The daemon's side of `run`: one client stays with one task until that is over.

Each reply is `{"progress": Status}`, `{"item": Item}` or, last, `{"outcome": Outcome}`.
"""

import json
from typing import Self

from clivet_runtime import replies
from clivet_runtime.daemon import wording
from clivet_runtime.daemon.changes import Changes
from clivet_runtime.daemon.directing import STOP_SECS
from clivet_runtime.daemon.records import Task
from clivet_runtime.daemon.supervisor import Supervisor
from clivet_runtime.daemon.wire import Call
from clivet_runtime.text import one_line


class Attendant:
    """While it is entered, the task's mail is kept from its owner's `wait`, `inbox` and pushes."""

    def __init__(
        self,
        supervisor: Supervisor,
        call: Call,
        task: Task,
        approves: bool,
        answers: bool,
        progress: bool,
    ) -> None:
        self.notices: list[str] = []
        self._supervisor = supervisor
        self._core = supervisor.core
        self._store = supervisor.core.store
        self._call = call
        self._id, self._owner = task.id, task.owner
        self._approves, self._answers, self._progress = approves, answers, progress
        self._shown: replies.Status | None = None

    def __enter__(self) -> Self:
        self._store.attended[self._id] = self._owner
        if not self._answers:
            self._core.conversation.unheard.add(self._id)
        return self

    def __exit__(self, *_: object) -> None:
        del self._store.attended[self._id]
        self._core.conversation.unheard.discard(self._id)

    async def attend(self, changes: Changes) -> None:
        """A client that leaves, however it does so, cancels the task."""
        link = self._call.link
        if not await changes.until([self._id, self._owner], self._relay, None, link.heard):
            self._core.tasks.cancel(self._call.caller, self._id)
            await self._supervisor.released(self._tree(), STOP_SECS)
            self._take([item for item in self._mail() if item["kind"] == "cancelled"])
            return
        if self._task().state != "idle":
            # A turn that was stopped as it finished still has a result, which comes late.
            await self._supervisor.released(self._tree(), STOP_SECS)
        mail = self._mail()
        link.reply({"outcome": self._outcome(mail)})
        if await link.confirmed(None):
            self._take(mail)
            link.reply(None)  # The client has its answer, so it need not wait for the disk.

    def _relay(self) -> bool:
        """Pass on or refuse what cannot wait. True once the task is over."""
        for item in self._mail("approval", "question"):
            self._take([item])
            data = item["data"]
            if self._approves if item["kind"] == "approval" else self._answers:
                self._call.link.reply({"item": item})
            elif item["kind"] == "question":
                self.notices.append(f"Nobody was there to answer: {one_line(data['text'], 400)}")
            else:
                caller = self._call.caller
                self._core.approvals.decide(caller, data["request"], False, wording.NOBODY_APPROVES)
                asked = one_line(f"{data['tool']}: {data['text']}", 400)
                self.notices.append(f"Denied, as nobody was there to approve it: {asked}")
        task = self._task()
        self._supervisor.raise_unsaved([task])
        if self._progress and (status := self._supervisor.status(task)) != self._shown:
            self._shown = status
            self._call.link.reply({"progress": status})
        if task.working:
            return False
        asking = any(question.answer is None for question in self._store.questions(task.id))
        return task.detached or not (asking and task.state in ("waiting", "failed"))

    def _outcome(self, mail: list[replies.Item]) -> replies.Outcome:
        task, events = self._task(), self._store.events(self._id)
        structured = self._store.setup(task.id).schema is not None
        # Background work can open more turns, and each adds to the answer to the last message.
        asked = max(event.seq for event in events if event.kind == "input")
        results = [event for event in events if event.kind == "result"]
        answers = [event for event in results if event.seq > asked][-1 if structured else 0 :]
        texts = [self._core.ledger.whole(event)["text"] for event in answers]
        body = "\n\n".join(filter(None, texts))
        for event in events:
            data = event.data
            if event.kind == "blocked":
                self.notices.append(one_line(f"Blocked: {data['name']}: {data['text']}", 400))
            elif event.kind == "result" and data["size"] and event not in answers:
                self.notices.append(f"What it said in turn {data['turn']} is in {data['path']}")
        self.notices += [item["text"] for item in mail if item["kind"] in ("refused", "note")]
        if results and (children := results[-1].data["uncollected"]):
            self.notices.append(f"It has not collected its own tasks {', '.join(children)}.")
        if task.sandbox:
            self.notices.append(f"Its changes are kept apart: see `dispatch changes {task.id}`.")
        outcome: replies.Outcome = {
            "id": task.id,
            "status": "completed",
            "body": body,
            "value": None,
            "cause": task.error,
            "usage": task.usage.view(),
            "notices": self.notices,
        }
        match task.state:
            case "failed" | "interrupted" | "cancelled" as status:
                outcome["status"] = status
            case _ if not answers:
                outcome["status"], outcome["cause"] = "failed", "its last message got no answer"
            case _ if structured:
                outcome["value"] = json.loads(body)
        return outcome

    def _task(self) -> Task:
        return self._core.ledger.task(self._id)

    def _tree(self) -> list[str]:
        return [task.id for task in self._core.ledger.tree(self._task())]

    def _mail(self, *kinds: str) -> list[replies.Item]:
        events = list(self._store.mail(self._owner, self._tree()))
        return [self._core.delivery.item(it) for it in events if not kinds or it.kind in kinds]

    def _take(self, items: list[replies.Item]) -> None:
        self._core.delivery.commit(self._owner, [item["seq"] for item in items], "run")
