"""Questions to a parent, their answers, and notes between siblings."""

from clivet_runtime import replies
from clivet_runtime.daemon import rules, states, views, wording
from clivet_runtime.daemon.ledger import Ledger
from clivet_runtime.daemon.records import Question, Task
from clivet_runtime.daemon.tasks import Tasks
from clivet_runtime.errors import DispatchError
from clivet_runtime.identity import Caller

_ANSWER_COMES = "Carry on, or end your turn: the answer will arrive as a message."
_ANSWER_GOES_ELSEWHERE = (
    "The answer will go to this task's main session, not to you: look with `dispatch answers`."
)


class Conversation:
    def __init__(self, ledger: Ledger, tasks: Tasks) -> None:
        self._ledger = ledger
        self._store = ledger.store
        self._tasks = tasks
        self.unheard: set[str] = set()
        """The tasks whose questions nobody is there to answer."""

    def ask(self, caller: Caller, text: str) -> replies.Asked:
        rules.check_text(text)
        with self._ledger.change():
            task = self._speaker(caller, "ask")
            id = self._store.add_question(task.id, text)
            if unheard := task.id in self.unheard:
                self._store.answer(id, wording.NOBODY_ANSWERS)
            else:
                task.state = states.after(task.state, "question")
            self._ledger.save(task)
            fields = self._ledger.shortened(task, f"{id}.txt", text)
            self._ledger.post(task.owner, task, "question", question=id, **fields)
        route = _ANSWER_GOES_ELSEWHERE if caller.host else _ANSWER_COMES
        return {"id": id, "task": task.id, "route": wording.NOBODY_ANSWERS if unheard else route}

    def answers(self, caller: Caller) -> list[replies.Question]:
        task = self._speaker(caller, "answers")
        return [views.question(each) for each in self._store.questions(task.id)]

    def answerable(self, caller: Caller, id: str) -> tuple[Question, Task]:
        if (question := self._store.question(id)) is None:
            raise DispatchError(f"there is no question {id[:80]!r}; `dispatch status` lists them")
        task = self._ledger.task(question.task)
        if caller.task and task.parent != caller.task:
            raise DispatchError("a task may answer only the questions of its own children")
        if question.answer is not None:
            raise DispatchError(
                f"question {question.id} has its answer; add to it with `dispatch send {task.id}`"
            )
        return question, self._tasks.controlled(caller, task.id)

    def reply(self, caller: Caller, id: str, text: str) -> tuple[Task, int]:
        """Returns the task and the number of its new input."""
        rules.check_text(text)
        with self._ledger.change():
            question, task = self.answerable(caller, id)
            self._store.answer(question.id, text)
            message = wording.answer(question.id, question.text, text)
            return task, self._tasks.give(task, str(caller), message)

    def tell(self, caller: Caller, word: str, text: str) -> replies.Told:
        rules.check_text(text)
        with self._ledger.change():
            sender = self._speaker(caller, "tell")
            sibling = self._ledger.find(sender.owner, word)
            if not rules.are_siblings(sender, sibling):
                raise DispatchError(
                    f"{sibling.label} is not your sibling; use `dispatch ask` for your parent "
                    "and `dispatch send` for a child"
                )
            note = wording.note(sender, text)
            number = self._tasks.give(sibling, str(caller), note, wakes=False)
            fields = self._ledger.shortened(sender, f"note-{number}.txt", text)
            self._ledger.post(
                sender.owner, sender, "note", news=False, **fields, sibling=sibling.label
            )
        return {"id": sibling.id, "now": sibling.state in ("queued", "running")}

    def _speaker(self, caller: Caller, command: str) -> Task:
        if caller.task is None:
            raise DispatchError(f"`{command}` is for tasks; to speak to one, use `dispatch send`")
        return self._ledger.task(caller.task)
