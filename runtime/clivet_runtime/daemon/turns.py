"""What one agent process does to its task: its signals go in, and its messages come out."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from clivet_runtime.clis import signals
from clivet_runtime.clis.attachments import Attachment
from clivet_runtime.daemon import budget, states, structured
from clivet_runtime.daemon.approvals import Approvals
from clivet_runtime.daemon.ledger import Ledger, excerpt
from clivet_runtime.daemon.records import NO_USAGE, Input, Task, Usage
from clivet_runtime.daemon.tasks import Tasks
from clivet_runtime.replies import ToolCall
from clivet_runtime.text import one_line


class Message(NamedTuple):
    id: str
    text: str
    last_input: int
    files: Sequence[Attachment]


class Turns:
    """Once it is `over`, the state belongs to whoever ended it, or to the next process.

    Signals that come later still say what was read, and a turn that finished still has a result.
    `in_turn` and `over` change only after a commit, so a failed one leaves them true to the store.
    """

    def __init__(self, ledger: Ledger, tasks: Tasks, approvals: Approvals, task: str) -> None:
        self._ledger = ledger
        self._store = ledger.store
        self._tasks = tasks
        self._approvals = approvals
        self._task = task
        self._submitted: dict[str, list[int]] = {}
        self._last_input = 0
        self._last_text = ""
        self._blocked = 0
        self._unpriced = 0  # Tokens since the CLI last gave a cost, which its next one covers.
        self._unanswered = False
        self._idle = False  # The driver said so while the fate of a message was open.
        self.refusals: dict[int, str] = {}
        self.in_turn = False
        self.over = False
        self.tools: dict[str, ToolCall] = {}

    def next_message(self) -> Message | None:
        """All that waits, as one message. It stays saved until the model has provably read it."""
        if self.over or not (inputs := self._due()):
            return None
        self._last_input = inputs[-1].id
        numbers = [each.id for each in inputs]
        files = [file for number in numbers for file in self._store.attachments(number)]
        text = self._tasks.text_of(numbers)
        message = Message(os.urandom(16).hex(), text, self._last_input, files)
        self._submitted[message.id] = numbers
        self._unanswered = True
        return message

    def accepted(self) -> None:
        """The CLI took the last message. Its turn may be over by now."""
        self._unanswered = False
        if self._idle:
            self.receive(signals.Idle())

    def refused(self, message: Message, cause: str) -> None:
        """The CLI would not take the last message."""
        if self.over:
            return
        inputs = self._submitted[message.id]
        with self._ledger.change():
            task = self._ledger.task(self._task)
            self._give_back(task, inputs, cause)
            if task.state == "queued":
                task.state, task.error = states.after(task.state, "failure"), cause
            self._ledger.save(task)
        self.refusals |= dict.fromkeys(inputs, cause)
        self._idle |= not (self.in_turn or task.background)
        self.accepted()

    def receive(self, signal: signals.Signal) -> None:
        if isinstance(signal, signals.Usage):
            self._spend(signal)
            return
        if isinstance(signal, signals.Idle | signals.TurnStarted):
            self._idle = self._unanswered and isinstance(signal, signals.Idle)
            if self._idle:
                return
        with self._ledger.change():
            task = self._ledger.task(self._task)
            self._apply(task, signal)
            self._ledger.save(task)

    def set_stalled(self, seconds: float | None) -> None:
        """Flag the task after that much silence, or with None clear the flag."""
        with self._ledger.change():
            task = self._ledger.task(self._task)
            task.stalled = seconds is not None
            self._ledger.save(task)
            if task.stalled:
                self._ledger.post(task.owner, task, "stalled", seconds=seconds)

    def fail(self, cause: str) -> None:
        """The process could not start, or ended before its work did."""
        if self.over:
            return
        with self._ledger.change():
            task = self._ledger.task(self._task)
            if self.in_turn:
                ended = signals.TurnEnded("failed", self._last_text, None, None, cause)
                self._end_turn(task, ended)
            else:
                self._fail_outside_turn(task, cause)
            self._finish(task)

    def recover(self, ended: signals.TurnEnded) -> None:
        """The process of a daemon that died had finished a turn."""
        with self._ledger.change():
            task = self._ledger.task(self._task)
            if task.state != "running":
                self._start_turn(task)
            self._end_turn(task, ended)
            self._ledger.save(task)

    def report_survivor(self, cause: str) -> None:
        """Stopping failed, perhaps long after whoever asked for it had their answer."""
        with self._ledger.change():
            task = self._ledger.task(self._task)
            task.error = cause
            self._ledger.save(task)
            self._ledger.post(task.owner, task, "failed", cause=cause)

    def _due(self) -> list[Input]:
        inputs = self._store.inputs(self._task, self._last_input)
        return inputs if self.in_turn or any(each.wakes for each in inputs) else []

    def _spend(self, used: signals.Usage) -> None:
        tokens = used.input_tokens + used.output_tokens
        unpriced = tokens if used.cost_usd is None else -self._unpriced
        counts = used.input_tokens, used.output_tokens, used.cached_tokens
        self._tasks.spend(self._task, Usage(*counts, unpriced, used.cost_usd))
        self._unpriced += unpriced

    def _give_back(self, task: Task, inputs: list[int], cause: str) -> None:
        """In a file. Left waiting, the text would sink every later message too."""
        path = self._tasks.give_back(task, "refused", inputs)
        self._ledger.post(task.owner, task, "refused", cause=cause, path=path)

    def _apply(self, task: Task, signal: signals.Signal) -> None:
        record = self._ledger.record
        match signal:
            case signals.SessionOpened(session) if session != task.session:
                task.session = session
                record(task, "session", id=session)
            case signals.ModelChosen(model, effort) if (model, effort) != (task.model, task.effort):
                task.model, task.effort = model, effort
                record(task, "model", model=model, effort=effort)
            case signals.TurnStarted():
                self._start_turn(task)
            case signals.Text(text):
                self._last_text = text
                record(task, "text", text=excerpt(text))
            case signals.ToolStarted(call, name, detail):
                self.tools[call] = {"id": call, "name": name, "summary": excerpt(detail)}
                task.tool_count += 1
                task.last_tool = one_line(f"{name} {detail}")
                record(task, "tool", name=name, text=excerpt(detail))
            case signals.ToolEnded(call, failed):
                if (tool := self.tools.pop(call, None)) and failed:
                    record(task, "tool_failed", name=tool["name"])
            case signals.MessageRead(message):
                task.heard = True
                self._store.remove_inputs(self._submitted.get(message, []))
            case signals.MessageRefused(message, reason):
                self._give_back(task, self._submitted[message], f"{task.agent}: {reason}")
            case signals.ApprovalAsked() if not self.over:
                self._approvals.open(task, signal)
            case signals.ApprovalWithdrawn(request):
                self._approvals.withdraw(task.id, request)
            case signals.Blocked(tool_name, detail, reason):
                self._blocked += 1
                record(
                    task, "blocked", name=tool_name, text=excerpt(detail), reason=excerpt(reason)
                )
            case signals.Background(work) if not self.over:
                task.background = len(work)
                record(task, "background", count=len(work), text=excerpt("; ".join(work)))
            case signals.Notice(text):
                record(task, "notice", text=excerpt(text))
            case signals.Unknown(kind):
                record(task, "unknown", type=excerpt(kind))
            case signals.TurnEnded() if self.in_turn:
                self._end_turn(task, signal)
            case signals.Idle() if not self.over and not self._due():
                if task.state in ("queued", "running"):
                    self._fail_outside_turn(task, f"{task.agent} took the input but ran no turn")
                self._finish(task)

    def _start_turn(self, task: Task) -> None:
        self._last_text, self._blocked = "", 0
        self._ledger.then(lambda: setattr(self, "in_turn", True))
        task.turn += 1
        task.turn_started = self._ledger.clock()
        task.tool_count, task.last_tool, task.turn_usage = 0, None, NO_USAGE
        if not self.over:
            task.state = states.after(task.state, "turn")
            task.error = None
        self._ledger.record(task, "turn", turn=task.turn)

    def _end_turn(self, task: Task, ended: signals.TurnEnded) -> None:
        self._ledger.then(lambda: setattr(self, "in_turn", False))
        self.tools.clear()
        completed = ended.status == "completed"
        if self.over and not completed:
            self._ledger.record(task, "aborted", turn=task.turn)
            return
        task.model, task.effort = ended.model or task.model, ended.effort or task.effort
        cause = None if completed else ended.error or f"{task.agent} aborted the turn"
        text, schema = ended.text, self._store.setup(task.id).schema
        if completed and schema is not None:
            text, cause = structured.checked(schema, text)
        seq = self._ledger.post(
            task.owner,
            task,
            "result",
            turn=task.turn,
            status="failed" if cause else "completed",
            ended=ended.status,
            model=task.model,
            effort=task.effort,
            tool_count=task.tool_count,
            usage=task.turn_usage.view(),
            blocked=self._blocked,
            background=task.background,
            cause=cause,
            unread=self._tasks.unread(task),
            uncollected=self._uncollected(task),
            text=budget.end_of(text),
            size=len(text),
            path=self._ledger.files.write(task.id, f"turn-{task.turn}.md", text),
        )
        self._store.add_result(task.id, task.turn, seq)
        if not self.over:
            task.state = states.after(task.state, "failure" if cause else "success")
            if any(question.answer is None for question in self._store.questions(task.id)):
                task.state = states.after(task.state, "question")
            task.error = cause

    def _uncollected(self, task: Task) -> list[str]:
        """Children whose results nobody will take: with no background work, nothing wakes it."""
        return [
            child.id
            for child in ([] if task.background else self._store.children(task.id))
            if child.working or ((result := self._store.result(child.id)) and not result.given)
        ]

    def _fail_outside_turn(self, task: Task, cause: str) -> None:
        task.state = states.after(task.state, "failure")
        task.error = cause
        unread = self._tasks.unread(task)
        self._ledger.post(task.owner, task, "failed", cause=task.error, unread=unread)

    def _finish(self, task: Task) -> None:
        self._tasks.rest(task)
        self._ledger.then(lambda: setattr(self, "over", True))
