"""The state of a conversation that every driver keeps, and the signals that follow from it."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from clivet_runtime.clis import signals
from clivet_runtime.clis.signals import Signal, TurnStatus
lazy from clivet_runtime.clis.events import Part

Answer = Callable[[bool, str], None]

HOOK_BLOCKED = "a hook blocked the message"
READ_ONLY = "This task is read-only, so it may change nothing."
NO_WAKE_UP = (
    "A task's process ends when it has no work, so a scheduled prompt would never run. "
    "Wait with a background command, or tell your caller when to send again."
)
_MAIN_ARGUMENTS = ("command", "cmd", "file_path", "target_file", "pattern", "url", "description")


def summary(arguments: Any) -> str:
    """The argument that says most about a tool call, or else all of them."""
    if isinstance(arguments, dict):
        for name in _MAIN_ARGUMENTS:
            if isinstance(arguments.get(name), str):
                return str(arguments[name])
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)


def blocked_by_hook(reason: str | None) -> str:
    return f"{HOOK_BLOCKED}: {reason or 'it gave no reason'}"


def in_full(facts: Mapping[str, Any], arguments: Mapping[str, Any] | None = None) -> str:
    """For an approver: each fact that is set, and all of a call's own arguments.

    The model wrote the arguments, so none can replace a fact, or pass for one or for another.
    """
    lines = [_field(name, value, "  ") for name, value in (arguments or {}).items()]
    known = [_field(name, value) for name, value in facts.items() if value]
    return "\n".join(["arguments:", *lines, *known] if lines else known)


def _field(name: str, value: Any, indent: str = "") -> str:
    shown = value if value and isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return indent + f"{name}: {shown}".replace("\n", f"\n{indent}  ")


class Turns:
    """Does no I/O. A CLI's stream tells it what happened; it keeps the signals in good order."""

    def __init__(self, emit: Callable[[Signal], None], read_only: bool) -> None:
        self.emit = emit
        self.read_only = read_only
        self.running = False
        self.due: set[str] = set()
        """Reasons to expect another turn."""
        self.may_wake = False
        """Whether the CLI may be about to open a turn by itself. It gives no word if it won't."""
        self.work: dict[str, str] = {}
        self.model: str | None = None
        self.effort: str | None = None
        self.answered_by: str | None = None
        """The model that the server names in this turn, where it is another than `model`."""
        self.tools: dict[str, signals.ToolStarted] = {}
        """The calls that have not ended."""
        self._approvals: dict[str, Answer] = {}
        self._answer: list[str] = []
        self._last_words = ""
        self._reported: set[str] = set()
        self._idle = True

    def choose(self, model: str | None, effort: str | None) -> None:
        if (model, effort) != (self.model, self.effort):
            self.model, self.effort = model, effort
            self.emit(signals.ModelChosen(model, effort))

    def start(self) -> None:
        if not self.running:
            self.running, self.may_wake, self._idle = True, False, False
            self._answer, self._last_words, self.answered_by = [], "", None
            self.emit(signals.TurnStarted())

    def say(self, text: str, part: Part | None = None) -> None:
        """The answer is every reply after the last tool call: a steer can draw a second one.

        A turn that has none ends with its last words.
        """
        if not text.strip():
            return
        if part == "commentary":
            self._last_words = text
        elif part == "continuation" and self._answer:
            self._answer[-1] += text
        elif part != "retracted":
            self._answer.append(text)
        self.emit(signals.Text(text))

    def retract(self, replies: int) -> None:
        """The last replies belong to a response that is being tried again."""
        del self._answer[max(0, len(self._answer) - replies) :]

    def conclude(self, answer: str) -> None:
        """The CLI has an answer that stands for all that was said."""
        self._answer = []
        self.say(answer)

    def start_tool(self, call: str, name: str, detail: str) -> None:
        self._answer, self._last_words = [], self._text()
        self.tools[call] = signals.ToolStarted(call, name, detail)
        self.emit(self.tools[call])

    def end_tool(self, call: str, failed: bool, refusal: str | None = None) -> None:
        if tool := self.tools.pop(call, None):
            if refusal:
                self.emit(signals.Blocked(tool.name, tool.detail, refusal))
            self.emit(signals.ToolEnded(call, failed))

    def report(self, call: str, name: str, detail: str, refusal: str | None) -> None:
        """A call that came to light late, and so says nothing of where the answer begins."""
        self.tools[call] = signals.ToolStarted(call, name, detail)
        self.emit(self.tools[call])
        self.end_tool(call, refusal is not None, refusal)

    def end(self, status: TurnStatus, error: str | None = None) -> None:
        if self.running:
            self.running = False
            self.tools.clear()
            model = self.answered_by or self.model
            self.emit(signals.TurnEnded(status, self._text(), model, self.effort, error))

    def _text(self) -> str:
        return "\n\n".join(self._answer) or self._last_words

    def set_work(self, work: Mapping[str, str]) -> None:
        if work != self.work:
            self.work = dict(work)
            self.emit(signals.Background(tuple(work.values())))

    def end_work(self, key: str) -> None:
        self.set_work({other: what for other, what in self.work.items() if other != key})

    def ask(self, request: str, tool: str, detail: str, answer: Answer) -> None:
        if self.read_only:
            self.emit(signals.Blocked(tool, detail, READ_ONLY))
            answer(False, READ_ONLY)
        else:
            self._approvals[request] = answer
            try:
                self.emit(signals.ApprovalAsked(request, tool, detail))
            except Exception as error:  # Or the CLI would wait for ever.
                self.decide(request, False, f"The request could not reach an approver: {error}")

    def decide(self, request: str, allow: bool, reason: str) -> None:
        if answer := self._approvals.pop(request, None):
            answer(allow, reason)

    def withdraw(self, request: str) -> None:
        if self._approvals.pop(request, None):
            self.emit(signals.ApprovalWithdrawn(request))

    def unknown(self, kind: str) -> None:
        if kind not in self._reported:
            self._reported.add(kind)
            self.emit(signals.Unknown(kind))

    def notice(self, text: str) -> None:
        """Something that a CLI repeats, and the log needs once."""
        if text not in self._reported:
            self._reported.add(text)
            self.emit(signals.Notice(text))

    def expect(self, reason: str) -> None:
        self.due.add(reason)
        self._idle = False

    def settle(self) -> None:
        """Emit `Idle` if the last reason to keep the process has just gone."""
        if not (self._idle or self.running or self.due or self.may_wake or self.work):
            self._idle = True
            self.emit(signals.Idle())
