"""The commands that watch tasks and take their results. Each public method is one request."""

from collections.abc import Sequence

from clivet_runtime import render, replies
from clivet_runtime.daemon import delivery, views
from clivet_runtime.daemon.changes import Changes
from clivet_runtime.daemon.mailboxes import Mailboxes
from clivet_runtime.daemon.records import Task
from clivet_runtime.daemon.supervisor import Supervisor
from clivet_runtime.daemon.wire import Call
from clivet_runtime.errors import DispatchError
from clivet_runtime.hosts.notifiers import Notifiers

_NEWS_LISTED = 100


class Collecting:
    def __init__(
        self, supervisor: Supervisor, changes: Changes, mailboxes: Mailboxes, notifiers: Notifiers
    ) -> None:
        self._supervisor = supervisor
        self._ledger = supervisor.core.ledger
        self._store = supervisor.core.store
        self._delivery = supervisor.core.delivery
        self._changes = changes
        self._mailboxes = mailboxes
        self._notifiers = notifiers

    async def wait(
        self, call: Call, tasks: list[str], timeout: float | None = None
    ) -> replies.Pending:
        me, named = str(call.caller), self._named(call, tasks)

        def ready() -> bool:
            news = self._store.news(me, self._with_descendants(named), 0, 1)
            if not news:
                self._supervisor.raise_unsaved(self._working(me, named))
            return bool(news) or not self._working(me, named)

        await self._changes.until([me, *named], ready, timeout, call.link.heard)
        return self._pending(me, named, 0)

    async def news(
        self, call: Call, after: int = 0, timeout: float | None = None, keep_alive: bool = True
    ) -> replies.Pending:
        me = str(call.caller)
        await self._changes.until(
            [me], lambda: self._store.news(me, (), after, 1), timeout, call.link.heard
        )
        return self._pending(me, (), after)

    async def inbox(self, call: Call, tasks: list[str]) -> None:
        me, named = str(call.caller), self._named(call, tasks)
        async with self._mailboxes.of(me).lock:
            withheld = await self._notifiers.withheld(me)
            scope = self._with_descendants(named)
            offer = self._delivery.offer(me, scope)
            if not offer.items:
                self._supervisor.raise_unsaved(self._working(me, named))
            if withheld:
                offer = delivery.Offer([], max(1, len(offer.items) + offer.left))
            working = [self._supervisor.status(task) for task in self._working(me, named)]
            questions = self._questions(me, named)
            batch: replies.Batch = {
                "mark": delivery.mark(offer.seqs),
                "items": offer.items,
                "left": offer.left,
                "text": withheld or offer.text or render.nothing_new(working, questions),
                "working": working,
                "questions": questions,
            }
            await self._hand_over(call, batch)
            self._delivery.commit(me, offer.seqs, "inbox")

    async def result(
        self, call: Call, task: str, turn: int | None = None, force: bool = False
    ) -> None:
        me = str(call.caller)
        async with self._mailboxes.of(me).lock:
            withheld = await self._notifiers.withheld(me)
            if turn is None:
                self._supervisor.raise_unsaved([self._ledger.find(me, task)])
            result = self._delivery.offer_result(self._ledger.find(me, task), turn, force)
            if withheld and result["body"] is not None and not force:
                result["body"], result["text"], result["cut"] = None, withheld, []
            await self._hand_over(call, result)
            self._delivery.commit_result(me, result)

    async def status(self, call: Call, task: str) -> replies.Status:
        return self._supervisor.status(self._ledger.find(call.caller, task))

    async def tasks(
        self, call: Call, everyone: bool = False, limit: int | None = None
    ) -> replies.Listing:
        owner = None if everyone else str(call.caller)
        working = [task for task in self._store.working() if owner in (None, task.owner)]
        recent = self._store.recent(owner, -1 if limit is None else len(working) + limit + 1)
        stopped = [task for task in recent if not task.working]
        listed = [*working, *stopped[:limit]]
        more = len(listed) < len(working) + len(stopped)
        return {"tasks": [self._supervisor.status(task) for task in listed], "more": more}

    async def follow(self, call: Call, task: str, timeout: float | None = None) -> None:
        """Reply with the status now and whenever it differs, and at the end with None."""
        id = self._ledger.find(call.caller, task).id
        shown: replies.Status | None = None

        def show() -> bool:
            nonlocal shown
            if (status := self._supervisor.status(self._ledger.task(id))) != shown:
                call.link.reply(shown := status)
            return False

        await self._changes.until([id], show, timeout, call.link.heard)

    async def log(self, call: Call, task: str, tail: int = 30) -> list[replies.LogEntry]:
        events = self._store.events(self._ledger.find(call.caller, task).id, tail=tail)
        return [views.log_entry(event) for event in events]

    async def _hand_over(self, call: Call, reply: object) -> None:
        call.link.reply(reply)
        if not await call.link.confirmed():
            raise DispatchError("the output was not written in time, so it will be given again")

    def _named(self, call: Call, words: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(self._ledger.find(call.caller, word).id for word in words))

    def _with_descendants(self, named: Sequence[str]) -> list[str]:
        """A grandchild's approval request may be routed past the task that was named."""
        return [each.id for id in named for each in self._ledger.tree(self._ledger.task(id))]

    def _working(self, me: str, named: Sequence[str]) -> list[Task]:
        working = self._store.working()
        if named:
            return [task for task in working if task.id in named]
        return [it for it in working if it.owner == me and it.id not in self._store.attended]

    def _questions(self, me: str, named: Sequence[str]) -> list[replies.Question]:
        questions = self._store.open_questions(me)
        return [views.question(each) for each in questions if not named or each.task in named]

    def _pending(self, me: str, named: Sequence[str], after: int) -> replies.Pending:
        scope = self._with_descendants(named)
        news = self._delivery.news(me, scope, after, _NEWS_LISTED)
        working = self._working(me, named)
        return {
            "news": news,
            "unread": self._store.count_mail(me, scope, news=True),
            "running": len(working),
            "working": [self._supervisor.status(task) for task in working],
            "questions": self._questions(me, named),
        }
