"""What callers do to tasks: spawn, send, cancel and detach."""

import functools
import os
from collections.abc import Sequence
from dataclasses import dataclass

from clivet_runtime.clis.attachments import Attachment
from clivet_runtime.daemon import rules, states
from clivet_runtime.daemon.approvals import Approvals
from clivet_runtime.daemon.ledger import Ledger, Processes, excerpt
from clivet_runtime.daemon.records import Setup, Task, Usage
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
    max_tokens: int | None = None
    setup: Setup = Setup()  # noqa: RUF009 - immutable
    files: Sequence[Attachment] = ()


class Tasks:
    def __init__(
        self, ledger: Ledger, processes: Processes, approvals: Approvals, concurrency: int
    ) -> None:
        self._ledger = ledger
        self._store = ledger.store
        self._processes = processes
        self._approvals = approvals
        self.concurrency = concurrency

    def spawn(self, caller: Caller, order: Order) -> Task:
        rules.check_text(order.text)
        with self._ledger.change():
            line = self._acting(caller)
            rules.check_new_child(line, order.tier)
            if order.name is not None:
                self._free_name(caller, order.name)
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
                max_tokens=order.max_tokens,
            )
            self._store.add(task)
            self._store.add_setup(task.id, order.setup)
            self._ledger.record(task, "spawned", by=str(caller), agent=task.agent, tier=task.tier)
            if line:
                self._ledger.record(line[0], "child", task_id=task.id)
            self.give(task, str(caller), order.text, files=order.files)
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

    def send(
        self,
        caller: Caller,
        word: str,
        text: str,
        tier: Tier | None,
        max_tokens: int | None = None,
        files: Sequence[Attachment] = (),
    ) -> tuple[Task, int]:
        """Returns the task and the number of the input."""
        rules.check_text(text)
        with self._ledger.change():
            task = self.controlled(caller, word)
            if tier and tier != task.tier:
                self._change_tier(caller, task, tier)
            if max_tokens is not None:
                task.max_tokens = max_tokens
            return task, self.give(task, str(caller), text, files=files)

    def give(
        self,
        task: Task,
        sender: str,
        text: str,
        *,
        wakes: bool = True,
        files: Sequence[Attachment] = (),
    ) -> int:
        """Save input for a task. Unless it `wakes`, it waits for a turn to carry it."""
        if task.detached:
            raise DispatchError(f"{task.label} is detached and takes no input; spawn a new task")
        if wakes:
            rules.check_budget(self._ledger.line(task))
        number = self._store.add_input(task.id, text, wakes, files)
        attached = {"attached": [file.name for file in files]} if files else {}
        self._ledger.record(task, "input", by=sender, text=excerpt(text), **attached)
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
            task = self._ledger.task(id)
            self._interrupt_tree(task, "time limit", f"{task.timeout:g} s", "passed")

    def spend(self, id: str, usage: Usage) -> None:
        """Count it for the task and all above it, and stop those whose budget it uses up."""
        with self._ledger.change():
            line = self._ledger.line(self._ledger.task(id))
            for task in line:
                task.usage, task.turn_usage = task.usage.plus(usage), task.turn_usage.plus(usage)
                self._ledger.save(task)
            if spent := next((task for task in reversed(line) if task.over_budget), None):
                self._interrupt_tree(spent, "budget", f"{spent.max_tokens:,} tokens", "is spent")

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
                inputs = [each.id for each in self._store.inputs(task.id)]
                path = self.give_back(task, "unread", inputs) if inputs else None
                self._ledger.post(
                    task.owner, task, "detached", news=False, cause=cause, unread=unread, path=path
                )

    def text_of(self, inputs: Sequence[int]) -> str:
        return "\n\n".join(self._store.input_text(number) or "" for number in inputs)

    def give_back(self, task: Task, fate: str, inputs: Sequence[int]) -> str:
        """Move input that cannot be delivered to a file, and return its path."""
        path = self._ledger.files.write(task.id, f"{fate}-{inputs[0]}.txt", self.text_of(inputs))
        self._store.remove_inputs(inputs)
        return path

    def unread(self, task: Task) -> list[str]:
        """The start of each message that the model has not provably read."""
        return [each.start for each in self._store.inputs(task.id)]

    def rest(self, task: Task) -> None:
        """The task has no more work. Whoever calls this ends its process."""
        task.working = task.stalled = False
        task.background = 0
        self._approvals.lapse(task.id)
        self._ledger.save(task)

    def _interrupt_tree(self, task: Task, limit: str, size: str, fate: str) -> None:
        _, *descendants = self._ledger.tree(task)
        self._interrupt(task, f"its {limit} of {size} {fate}")
        for descendant in descendants:
            self._interrupt(descendant, f"the {limit} of {task.label} {fate}")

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

    def _free_name(self, caller: Caller, name: str) -> None:
        """A task that is finished and collected gives its name up, and keeps its id."""
        rules.check_name(name)
        if (holder := self._store.named(str(caller), name)) is None:
            return
        if holder.working or (holder.state == "waiting" and not holder.detached):
            raise rules.name_taken(holder, "has not finished; send to it")
        if self._store.has_news(holder):
            raise rules.name_taken(holder, f"has news; run `dispatch inbox {name}`")
        holder.name = None
        self._store.update(holder)
        self._ledger.record(holder, "unnamed", was=name)

    def _check_room(self) -> None:
        if sum(not task.parent for task in self._store.working()) >= self.concurrency:
            raise DispatchError(
                f"the limit of {self.concurrency} running tasks is reached; "
                "wait for one, or raise `concurrency` in config.toml"
            )

    def _new_id(self) -> str:
        while self._store.task(id := f"t-{os.urandom(3).hex()}"):
            pass
        return id
