"""Any order of commands, signals and crashes keeps the daemon's promises."""

import contextlib
import itertools
from collections import Counter

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from clivet_runtime.clis import signals
from clivet_runtime.clis.driver import TIERS
from clivet_runtime.daemon import rules
from clivet_runtime.daemon.tasks import Order
from clivet_runtime.errors import DispatchError
from clivet_runtime.identity import Caller
from tests.daemon.world import HOST, PERSON, World

picks = st.integers(0, 1000)
tiers = st.sampled_from(TIERS)
refusable = contextlib.suppress(DispatchError)


class Promises(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world = World(concurrency=4)
        self.numbers = itertools.count()
        self.sent, self.read = {}, set()  # Acknowledged messages by task, and those that were read.
        self.owners = {}  # Who is owed each result.
        self.given, self.unconfirmed = Counter(), Counter()
        self.in_flight = []  # Submitted to an agent, and not read yet.
        self.events = set()

    def tasks(self):
        return sorted(self.world.store.recent(), key=lambda task: task.created)

    def pick(self, choices, number):
        return choices[number % len(choices)] if choices else None

    def some_task(self, number):
        task = self.pick(self.tasks(), number)
        return task.id if task else "none"

    def caller(self, number):
        return self.pick([HOST, PERSON, *(Caller(task.id) for task in self.tasks())], number)

    def owner(self, id):
        task = self.world.task(id)
        return Caller(task.parent) if task and task.parent else HOST

    def agent(self, number):
        """Any process: also one that was told to stop, and has not yet."""
        ids = [task.id for task in self.tasks() if task.id in self.world.turns]
        return self.pick([*ids, *filter(self.world.alive, ids * 3)], number)

    def token(self, kind):
        return f"{kind}-{next(self.numbers)}."

    @initialize(tier=tiers)
    def begin(self, tier):
        self.spawn(0, tier)
        self.take_input(0, True)
        self.spawn(2, tier)

    @rule(who=picks, tier=tiers)
    def spawn(self, who, tier):
        with refusable:
            order = Order("codex", self.token("message"), tier, "/project", timeout=1)
            self.sent[order.text] = self.world.tasks.spawn(self.caller(who), order).id

    @rule(task=picks, tier=st.none() | tiers)
    def send(self, task, tier):
        with refusable:
            id, text = self.some_task(task), self.token("message")
            self.world.tasks.send(self.owner(id), id, text, tier)
            self.sent[text] = id

    @rule(task=picks, order=st.permutations(TIERS))
    def change_tier(self, task, order):
        """It takes a task with nothing left to do, which chance alone seldom brings about."""
        for tier in order:
            if self.world.alive(id := self.some_task(task)):
                self.submit(id, at_once=True)
                self.end_turn(id, 0, idle=True)
            self.send(task, tier)
            self.no_child_outranks_its_parent()

    @rule(who=picks, task=picks, how=st.sampled_from(["cancel", "detach"]))
    def stop(self, who, task, how):
        with refusable:
            getattr(self.world.tasks, how)(self.caller(who), self.some_task(task))

    @rule(task=picks, other=picks, answered=st.booleans())
    def converse(self, task, other, answered):
        id, text = self.some_task(task), self.token("message")
        with refusable:
            self.world.conversation.tell(Caller(id), self.some_task(other), "a note")
        with refusable:
            question = self.world.conversation.ask(Caller(id), "Why?")["id"]
            if answered:
                self.world.conversation.reply(PERSON, question, text)
                self.sent[text] = id

    @rule(agent=picks, at_once=st.booleans())
    def take_input(self, agent, at_once):
        if id := self.agent(agent):
            self.submit(id, at_once)

    def submit(self, id, at_once):
        if message := self.world.turns[id].next_message():
            turns = self.world.turns[id]
            turns.accepted()
            if not turns.in_turn:
                turns.receive(signals.SessionOpened("session"))
                turns.receive(signals.TurnStarted())
            self.in_flight.append((id, turns, message))
            if at_once:
                self.read_input(-1)

    @rule(which=picks)
    def read_input(self, which):
        if self.in_flight:
            id, turns, message = self.in_flight.pop(which % len(self.in_flight))
            if self.world.turns.get(id) is turns and self.world.task(id):
                turns.receive(signals.MessageRead(message.id))
                self.read |= {text for text in self.sent if text in message.text}

    @rule(agent=picks, size=st.sampled_from([0, 9000]), idle=st.booleans())
    def finish_turn(self, agent, size, idle):
        if id := self.agent(agent):
            self.end_turn(id, size, idle)

    def end_turn(self, id, size, idle):
        if self.world.turns[id].in_turn:
            text = self.token("result")
            self.world.signal(id, signals.TurnEnded("completed", "x" * size + text, "m", None))
            self.owners[text] = self.world.task(id).owner
            self.world.signal(id, signals.Idle() if idle else signals.TurnStarted())

    @rule(agent=picks, what=st.sampled_from(["asks", "dies", "overruns"]))
    def mishap(self, agent, what):
        if (id := self.agent(agent)) and self.world.alive(id):
            if what == "asks":
                self.world.need(id)
            elif what == "dies":
                self.world.turns[id].fail("it died")
            else:
                self.world.tasks.time_out(id)

    @rule(who=picks, crashes=st.booleans())
    def inbox(self, who, crashes):
        self.collect(str(self.caller(who)), crashes)

    def collect(self, me, crashes=False):
        offer = self.world.delivery.offer(me)
        self.note_given(me, offer.text, crashes)
        if crashes:
            self.crash()
        else:
            self.world.delivery.commit(me, offer.seqs, "inbox")
        return offer.items

    @rule(who=picks, task=picks)
    def result(self, who, task):
        with refusable:
            me, target = str(self.caller(who)), self.world.core.ledger.task(self.some_task(task))
            result = self.world.delivery.offer_result(target, None, False)
            if me == target.owner:
                self.note_given(me, result["text"], False)
            self.world.delivery.commit_result(me, result)

    def note_given(self, me, written, crashes):
        for text in (text for text in self.owners if text in written):
            assert self.owners[text] == me
            self.given[text] += 1
            self.unconfirmed[text] += crashes

    def crash(self):
        self.world.turns.clear()
        self.world.tasks.interrupt_all("the daemon ended")

    @rule()
    def gc(self):
        self.world.gc()

    @invariant()
    def no_result_is_given_twice_without_a_crash(self):
        assert all(times <= 1 + self.unconfirmed[text] for text, times in self.given.items())

    @invariant()
    def an_acknowledged_message_is_read_or_still_saved(self):
        for text, id in list(self.sent.items()):
            if (task := self.world.task(id)) and task.detached:
                del self.sent[text]
            elif text not in self.read:
                assert any(text in each.start for each in self.world.store.inputs(id))

    @invariant()
    def event_numbers_only_rise(self):
        now = {(e.seq, e.task, e.at) for t in self.tasks() for e in self.world.store.events(t.id)}
        highest = max(self.events, default=(0,))[0]
        assert all(seq > highest for seq, *_ in now - self.events)
        self.events |= now

    @invariant()
    def no_child_outranks_its_parent(self):
        for task in self.tasks():
            line = self.world.core.ledger.line(task)
            assert len(line) <= rules.MAX_LEVEL
            if task.parent and not task.detached:
                assert not rules.outranks(task.tier, line[1].tier)

    @invariant()
    def work_has_a_process_and_nothing_else_does(self):
        for task in self.tasks():
            assert bool(task.working) == self.world.alive(task.id)
            assert task.working or task.state not in ("queued", "running")
            assert task.working or not self.world.store.open_requests(task.id)

    def teardown(self):
        """Every result is delivered in the end."""
        for owner in set(self.owners.values()):
            while self.collect(owner):
                pass
        self.world.store.close()
        assert set(self.given) == set(self.owners)
        self.no_result_is_given_twice_without_a_crash()


TestPromises = Promises.TestCase
TestPromises.settings = settings(max_examples=80, stateful_step_count=50)
