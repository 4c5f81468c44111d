"""Follows the model's scripts through whatever requests come. It does no I/O but look at files.

A prompt that holds `go-NAME` starts the script NAME. A later request continues the script whose
last reply it quotes, so nothing here depends on how a version labels its requests.
"""

import json
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec

from clivet.survey.place import Place
from clivet.survey.plan import Call, Json, Step

START = re.compile(r"(?<![\w/-])go-([a-z]+(?:-[a-z]+)*)")


@dataclass(frozen=True)
class Seen:
    """A request to the model."""

    path: str
    headers: Mapping[str, str]
    body: Json
    raw: bytes
    time: float = field(default_factory=time.monotonic)


@dataclass
class Made:
    """A call that the model made, and what came of it."""

    step: Step
    id: str = ""
    asked: bool = False
    result: Json | None = None
    effect: bool = False


@dataclass
class Script:
    name: str
    steps: list[Step]
    cue: str
    """What the next request of this script will hold."""
    position: int = 0
    spelling: int = 0
    requests: list[Seen] = field(default_factory=list)
    calls: list[Made] = field(default_factory=list)
    open: list[Made] = field(default_factory=list)

    @property
    def done(self) -> bool:
        return self.position == len(self.steps)

    @property
    def owes_calls(self) -> bool:
        """Further words need not be asked for: whether they are is what some situations show."""
        rest = self.steps[self.position :]
        return bool(self.open) or any(_is_call(step) or step.together for step in rest)


class Scripts:
    def __init__(self, place: Place) -> None:
        self._place = place
        self.started: dict[str, Script] = {}
        """The one that was answered last comes last."""
        self._spellings: dict[str, int] = {}

    def of(self, seen: Seen, prompts: Iterable[str]) -> Script | None:
        named = {name.decode() for name in re.findall(rb"go-([a-z-]*[a-z])", seen.raw)}
        # Most requests name no new script, and then need not be taken apart.
        for name in reversed(START.findall("\n".join(prompts)) if named - {*self.started} else ()):
            if name not in self.started:
                self.started[name] = Script(name, self._steps(name), f"go-{name}")
                return self.started[name]
        for script in reversed(self.started.values()):
            if not script.done and script.cue.encode() in seen.raw:
                self.started[script.name] = self.started.pop(script.name)
                return script
        return None

    def after_compaction(self, summary: str) -> None:
        """The summary takes the place of the reply that the running script waits to see again."""
        for script in reversed(self.started.values()):
            if not script.done:
                script.cue, script.open = summary, []
                return

    def advance(self, script: Script, seen: Seen) -> Step:
        """Note the results in a request, and give the step that answers it."""
        results = dict(_results(seen.body)) if script.open else {}
        for made in script.open:
            made.result = results.get(made.id)
            made.effect = bool(made.step.makes) and self._place.path(made.step.makes).exists()
        if len(script.open) == 1 and self._misspelled(script, script.open[0]):
            script.position -= 1
            script.spelling += 1
        else:
            script.calls += script.open
            script.spelling = 0
        script.requests.append(seen)
        step = script.steps[script.position]
        script.position += 1
        script.open = [Made(each) for each in step.together or [step] if _is_call(each)]
        return step

    def spelled(self, script: Script, step: Step) -> Call:
        """A step's call, in the spelling that is being tried."""
        call: Call = step
        names = {}
        if step.do:
            verb, *arguments = self._place.filled(step.do)
            choices = self._place.habits.verbs[verb]
            call = choices[(self._spellings.get(verb, 0) + script.spelling) % len(choices)]
            names = {str(number): value for number, value in enumerate(arguments, 1)}
        written = {name: getattr(call, name) for name in Call.__struct_fields__}
        return msgspec.convert(self._place.filled(written, names), Call)

    def note_approval(self) -> None:
        for script in reversed(self.started.values()):
            if script.open:
                for made in script.open:
                    made.asked = True
                return

    def _misspelled(self, script: Script, made: Made) -> bool:
        if not made.step.do:
            return False
        verb = made.step.do[0]
        if re.search(self._place.habits.unknown, json.dumps(made.result)):
            return script.spelling + 1 < len(self._place.habits.verbs[verb])
        self._spellings[verb] = self._spellings.get(verb, 0) + script.spelling
        return False

    def _steps(self, name: str) -> list[Step]:
        written = self._place.situation.scripts.get(name, [])
        steps = [Step(do=["shell", step]) if isinstance(step, str) else step for step in written]
        goes_on = not steps or _is_call(steps[-1]) or steps[-1].together
        return [*steps, Step(say=f"mk-answer-to-{name}")] if goes_on else steps


def label(step: Step) -> str:
    words = step.do[1:] if step.do[:1] == ["shell"] else step.do
    return step.name or " ".join(word for word in words if isinstance(word, str)) or step.tool


def conversation(body: Json) -> list[Json]:
    items = body.get("messages") or body.get("input")
    return items if isinstance(items, list) else []


def spoken(body: Json) -> Iterator[tuple[str, str]]:
    """Each piece of the request but the model's own calls, and in whose name it comes."""
    for name in ("system", "instructions", "tools"):
        yield "tools" if name == "tools" else "system", flat(body.get(name))
    for item in conversation(body):
        content = item.get("content")
        for part in content if isinstance(content, list) and "role" in item else [item]:
            kind = part.get("type", "")
            if kind != "tool_use" and not kind.endswith("_call"):
                is_result = kind.endswith(("_result", "_output"))
                yield "tool result" if is_result else str(item.get("role", kind)), flat(part)


def flat(value: Any) -> str:
    if isinstance(value, dict | list):
        return "\n".join(map(flat, value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) else ""


def _is_call(step: Step) -> bool:
    return bool(step.tool or step.do or step.item)


def _results(body: Json) -> Iterator[tuple[str, Any]]:
    for item in conversation(body):
        if item.get("type", "").endswith("_output"):
            yield item.get("call_id", ""), item
        elif isinstance(content := item.get("content"), list):
            yield from ((part["tool_use_id"], part) for part in content if "tool_use_id" in part)
