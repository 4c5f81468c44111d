"""What callers do to tasks: spawn, send, cancel and detach."""

import functools
import os
from dataclasses import dataclass

from clivet_runtime.daemon import rules, states
from clivet_runtime.daemon.approvals import Approvals
from clivet_runtime.daemon.ledger import Ledger, Processes, excerpt
from clivet_runtime.daemon.records import Task
from clivet_runtime.errors import DispatchError
from clivet_runtime.identity import Caller
from clivet_runtime.replies import Tier


@dataclass(frozen=True)
class Order:
    """A task as its caller describes it."""

    agent: str
    text: str
    tier: Tier
    cwd: str
    name: str | None = None
    model: str | None = None
    effort: str | None = None
    timeout: float | None = None
    sandbox: bool = False


class Tasks:
    def __init__(
        self, ledger: Ledger, processes: Processes, approvals: Approvals, concurrency: int
    ) -> None:
        self._ledger = ledger
        self._store = ledger.store
        self._processes = processes
        self._approvals = approvals
        self._concurrency = concurrency

    def spawn(self, caller: Caller, order: Order) -> Task:
        rules.check_text(order.text)
        with self._ledger.change():
            line = self._acting(caller)
            rules.check_new_child(line, order.tier)
            if order.name is not None:
                self._check_name(caller, order.name)
            if not line:
                self._check_room()
            task = Task(
                self._new_id(),
                order.agent,
                str(caller),
                order.tier,
                order.cwd,
                created=(now := self._ledger.clock()),
                updated=now,
                name=order.name,
                parent=caller.task,
                sandbox=order.sandbox,
                timeout=order.timeout,
                asked_model=order.model,
                asked_effort=order.effort,
            )
            self._store.add(task)
            self._ledger.record(task, "spawned", by=str(caller), agent=task.agent, tier=task.tier)
            if line:
                self._ledger.record(line[0], "child", task_id=task.id)
            self.give(task, str(caller), order.text)
        return task

    def withdraw(self, id: str) -> bool:
        """Undo a spawn whose caller has not been given the id, unless others have used it."""
        with self._ledger.change():
            if len(self._store.inputs(id)) > 1 or self._store.children(id):
                return False
            self._ledger.save(self._ledger.task(id))
            self._store.delete(id)
        return True

    def controlled(self, caller: Caller, word: str) -> Task:
        """The task that a caller names, if the caller may act on it."""
        task = self._ledger.find(caller, word)
        rules.check_control(caller, self._ledger.line(task))
        self._acting(caller)
        return task

    def send(self, caller: Caller, word: str, text: str, tier: Tier | None) -> tuple[Task, int]:
        """Returns the task and the number of the input."""
        rules.check_text(text)
        with self._ledger.change():
            task = self.controlled(caller, word)
            if tier and tier != task.tier:
                self._change_tier(caller, task, tier)
            return task, self.give(task, str(caller), text)

    def give(self, task: Task, sender: str, text: str, *, wakes: bool = True) -> int:
        """Save input for a task. Unless it `wakes`, it waits for a turn to carry it."""
        if task.detached:
            raise DispatchError(f"{task.label} is detached and takes no input; spawn a new task")
        number = self._store.add_input(task.id, text, wakes)
        self._ledger.record(task, "input", by=sender, text=excerpt(text))
        if wakes:
            task.state = states.after(task.state, "input")
            task.working = True
            task.error = None
        self._ledger.save(task)
        if task.working:
            self._ledger.then(functools.partial(self._processes.wake, task.id))
        return number

    def cancel(self, caller: Caller, word: str) -> tuple[list[Task], list[Task]]:
        """Returns the task with its descendants, and those of them that this stopped."""
        with self._ledger.change():
            tree = self._ledger.tree(self.controlled(caller, word))
            stopped = [
                task
                for task in tree
                if task.working or (task.state == "waiting" and not task.detached)
            ]
            for task in stopped:
                self._halt(task, "cancel", None)
                news = task.owner != str(caller)
                unread = self.unread(task)
                self._ledger.post(
                    task.owner, task, "cancelled", news=news, by=str(caller), unread=unread
                )
        return tree, stopped

    def time_out(self, id: str) -> None:
        with self._ledger.change():
            task, *descendants = self._ledger.tree(self._ledger.task(id))
            self._interrupt(task, f"its time limit of {task.timeout:g} s passed")
            for descendant in descendants:
                self._interrupt(descendant, f"the time limit of {task.label} passed")

    def interrupt_all(self, cause: str) -> None:
        with self._ledger.change():
            for task in self._store.working():
                self._interrupt(task, cause)

    def detach(self, caller: Caller, word: str) -> Task:
        with self._ledger.change():
            task = self.controlled(caller, word)
            if task.working or self._processes.alive(task.id):
                raise DispatchError(f"{task.label} is still working; wait for it or cancel it")
            if not task.session:
                raise DispatchError(f"{task.label} has no session to hand over; it never started")
            self.hand_over(task, f"{caller} gave its session to a person")
        return task

    def hand_over(self, task: Task, cause: str) -> None:
        """From now on the session is someone else's."""
        if not task.detached:
            with self._ledger.change():
                task.detached = True
                self._ledger.save(task)
                unread = self.unread(task)
                # Nothing could deliver them now, and the notice names them.
                self._store.remove_inputs([each.id for each in self._store.inputs(task.id)])
                self._ledger.post(
                    task.owner, task, "detached", news=False, cause=cause, unread=unread
                )

    def unread(self, task: Task) -> list[str]:
        """The start of each message that the model has not provably read."""
        return [each.start for each in self._store.inputs(task.id)]

    def rest(self, task: Task) -> None:
        """The task has no more work. Whoever calls this ends its process."""
        task.working = task.stalled = False
        task.background = 0
        self._approvals.lapse(task.id)
        self._ledger.save(task)

    def _interrupt(self, task: Task, cause: str) -> None:
        if task.working:
            self._halt(task, "interrupt", cause)
            self._ledger.post(
                task.owner, task, "interrupted", cause=cause, unread=self.unread(task)
            )

    def _halt(self, task: Task, trigger: states.Trigger, cause: str | None) -> None:
        task.state = states.after(task.state, trigger)
        task.error = cause
        self.rest(task)
        self._ledger.then(functools.partial(self._processes.stop, task.id))

    def _acting(self, caller: Caller) -> list[Task]:
        """The calling task and its ancestors. One that is being stopped must start nothing."""
        line = self._ledger.line(self._ledger.task(caller.task)) if caller.task else []
        if line and (line[0].detached or line[0].state in ("cancelled", "interrupted")):
            what = "detached" if line[0].detached else line[0].state
            raise DispatchError(f"task {line[0].label} is {what}, so it cannot act on tasks")
        return line

    def _change_tier(self, caller: Caller, task: Task, tier: Tier) -> None:
        rules.check_tier_change(
            caller, self._ledger.line(task), self._store.children(task.id), tier
        )
        if task.working or self._processes.alive(task.id):
            raise DispatchError(
                f"the tier of {task.label} cannot change while it works; wait for it or cancel it"
            )
        if any(each.wakes for each in self._store.inputs(task.id)):
            raise DispatchError(
                f"{task.label} has unread input that was sent at tier {task.tier}; "
                "send without --tier first"
            )
        self._ledger.record(task, "tier", was=task.tier, now=tier, by=str(caller))
        task.tier = tier

    def _check_name(self, caller: Caller, name: str) -> None:
        rules.check_name(name)
        if holder := self._store.named(str(caller), name):
            raise DispatchError(
                f"your task {holder.id} is named {name} already; send to it, or pick another name"
            )

    def _check_room(self) -> None:
        if sum(not task.parent for task in self._store.working()) >= self._concurrency:
            raise DispatchError(
                f"the limit of {self._concurrency} running tasks is reached; "
                "wait for one, or raise `concurrency` in config.toml"
            )

    def _new_id(self) -> str:
        while self._store.task(id := f"t-{os.urandom(3).hex()}"):
            pass
        return id
