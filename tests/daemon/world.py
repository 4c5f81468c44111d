"""The task logic on a store in memory, with the test playing every agent."""

import itertools
from types import SimpleNamespace

from clivet_runtime.clis import signals
from clivet_runtime.daemon import cleanup, database
from clivet_runtime.daemon.core import Core
from clivet_runtime.daemon.ledger import Ledger
from clivet_runtime.daemon.store import Store
from clivet_runtime.daemon.tasks import Order
from clivet_runtime.identity import Caller

PERSON = Caller()
HOST = Caller(None, "claude", "s1")
OTHER_HOST = Caller(None, "grok", "s2")


class World:
    """It is also the logic's `Files` and `Processes`."""

    def __init__(self, concurrency=50):
        self.store = Store(database.open_writable(":memory:"))
        self.files = {}
        self.turns, self.decisions = {}, []
        self.full = False
        self.clock = itertools.count(1_000_000)
        files = SimpleNamespace(write=self.write, read=self.read_file)
        ledger = Ledger(self.store, files, lambda: next(self.clock), lambda *_: None)
        self.core = Core(ledger, self, concurrency)
        self.tasks, self.delivery = self.core.tasks, self.core.delivery
        self.approvals, self.conversation = self.core.approvals, self.core.conversation

    def write(self, task, name, text):
        if self.full:
            raise OSError("No space left on device")
        self.files[f"{task}/{name}"] = text
        return f"{task}/{name}"

    def read_file(self, task, name):
        return self.files[f"{task}/{name}"]

    def wake(self, task):
        if not self.alive(task):
            self.turns[task] = self.core.turns(task)

    def stop(self, task):
        if task in self.turns:
            self.turns[task].over = True

    def alive(self, task):
        return task in self.turns and not self.turns[task].over

    def decide(self, task, native, allow, reason):
        self.decisions.append((task, native, allow, reason))

    def task(self, id):
        return self.store.task(id)

    def spawn(self, caller=HOST, tier="work", text="do it", **options):
        """A task in its first turn."""
        id = self.tasks.spawn(caller, Order("codex", text, tier, "/project", **options)).id
        self.signal(id, signals.SessionOpened(f"session-of-{id}"))
        self.read(id)
        return id

    def done(self, caller=HOST, tier="work", result="done", **options):
        id = self.spawn(caller, tier, **options)
        self.finish(id, result)
        return id

    def signal(self, id, *each):
        for signal in each:
            self.turns[id].receive(signal)

    def read(self, id):
        """The agent reads what waits for it, in a new turn if it has none."""
        if message := self.turns[id].next_message():
            self.turns[id].accepted()
            if not self.turns[id].in_turn:
                self.signal(id, signals.TurnStarted())
            self.signal(id, signals.MessageRead(message.id))
            return message.text
        return None

    def finish(self, id, text="done", status="completed"):
        self.signal(id, signals.TurnEnded(status, text, "m1", "low"), signals.Idle())

    def need(self, id, detail="rm -rf build"):
        self.signal(id, signals.ApprovalAsked(f"native-{next(self.clock)}", "shell", detail))
        return self.store.open_requests(id)[-1]

    def inbox(self, caller=HOST, *tasks):
        offer = self.delivery.offer(str(caller), tasks)
        self.delivery.commit(str(caller), offer.seqs, "inbox")
        return offer

    def kinds(self, caller=HOST, *tasks):
        return [item["kind"] for item in self.inbox(caller, *tasks).items]

    def news(self, caller=HOST):
        return [news["kind"] for news in self.delivery.news(str(caller))]

    def logged(self, id, kind):
        return [event.data for event in self.store.events(id) if event.kind == kind]

    def gc(self, days=0, named=()):
        ledger = self.core.ledger
        return cleanup.delete(ledger, self, cleanup.candidates(ledger, days, named))
