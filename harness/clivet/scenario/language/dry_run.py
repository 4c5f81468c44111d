"""Goes through a script with stand-in values, to find its mistakes before any CLI starts."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from clivet.claims.claim import LEFTOVERS
from clivet.claims.document import Place
from clivet.claims.fields import suggest
from clivet.claims.validation import Faults
from clivet.clis.base import Ability
from clivet.errors import UsageError
from clivet.scenario.language import copies
from clivet.scenario.language.checks import Check, LogCheck
from clivet.scenario.language.schema import Rule, Step
from clivet.scenario.language.script import Script, Source, Values, groups_of, trigger_of
from clivet.scenario.language.templates import Context, Withheld
from clivet.scenario.routes import route_class
from clivet.scenario.routes.route import is_slash_command

T = TypeVar("T")

_SETTINGS = (".json", ".toml")
_SENT_AS_TEXT = (
    "the dispatch route sends a slash command as text, which the CLI does not run; to run it, use"
    " via: terminal or a run step, and to send the text, add literal: true"
)
_TYPED_AS_COMMAND = "in a terminal the CLI runs a slash command, so it cannot be literal"
_OPTIONAL_STEPS = ("approve", "deny", "switch", "keys", "restart", "kill")


@dataclass(frozen=True)
class TaskStandIn:
    id: str
    session: str
    request: str


class DryRun:
    """Reports faults to the script's document, and notes what a run of it will need."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.fault = script.document.fault
        self.clis = {script.cli}
        self.uses: set[Ability] = set()
        self.copied: set[Path] = set()
        self.checks: dict[str, Check | Step | None] = {LEFTOVERS: None}
        """What `breaks` and `known` can name. None stands for one that could not be built."""
        self.step_ids: set[str] = set()
        self.ids: set[str] = {LEFTOVERS}
        self._log_checks: dict[str, LogCheck | None] = {}
        self._gates: set[str] = set()
        self._gate_uses: list[tuple[Place, str]] = []
        self._tasks: set[str] = set()
        self._runs: set[str] = set()
        self._run_words: set[str] = set()
        self._whole = True
        self._go_through()

    def anchors(self, part: Check | Step | None) -> list[LogCheck]:
        """The earlier checks that decide, through `after`, where this one looks."""
        checks = part.expect or [] if isinstance(part, Step) else [part]
        found = [check.log for check in checks if check and check.log]
        for log in found:
            if (earlier := self._log_checks.get(log.after or "")) and earlier not in found:
                found.append(earlier)
        return found

    def _go_through(self) -> None:
        script = self.script
        values = Values(
            tokens={name: f"tok-{index:06x}" for index, name in enumerate(script.header.tokens)},
            models=("first-model", "second-model"),
            gate=self._gate,
            task=self._task_view,
            output=self._output,
        )
        context = self._attempt(script.context, values)
        if context is None:
            self.step_ids = {str(step.get("id")) for step in script.steps}
            self.checks |= {str(part.get("id")): None for part in script.steps + script.expect}
            return
        self._fixtures(context)
        steps = [self._step(source, context) for source in script.steps]
        checks = [self._check(source, context) for source in script.expect]
        for source, check in zip(script.expect, checks, strict=True):
            self._name(source, check)
        if steps and checks and steps[-1] and checks[0] and not script.control:
            self._race(script.steps[-1].place, steps[-1], checks[0])
        for_model = script.context(values, for_model=True)
        for source in script.rules:
            self._rule(source, for_model)
        # A faulty part may be the one that would have made a gate, and a control may remove one.
        for place, name in self._gate_uses if self._whole and not script.control else ():
            self._refer(place, name, self._gates, "no template makes the gate")

    def _attempt(self, build: Callable[..., T], *arguments: Any) -> T | None:
        try:
            return build(*arguments)
        except Faults as error:
            for fault in error.faults:
                self.fault(fault.place, fault.message, key=fault.at_key)
            self._whole = False
            return None

    def _fixtures(self, context: Context) -> None:
        for entry in self.script.fixtures:
            if not (fixtures := self._attempt(entry.build, context)):
                continue
            self.clis.update(fixtures.others)
            for path, content in (fixtures.files | fixtures.home).items():
                if source := copies.origin(content, self.script.document.path):
                    self._copy(entry.source.place, source, content["from"])
                elif isinstance(content, list if path.endswith(_SETTINGS) else dict | list):
                    message = "expected text, {from: PATH} or, for .json and .toml, a mapping"
                    self.fault(entry.source.place, message)

    def _copy(self, place: Place, source: Path, written: str) -> None:
        if not source.exists():
            self.fault(place, f'no file "{written}"; it is relative to the scenario')
        elif source not in self.copied:
            try:
                copies.entries(source)
                self.copied.add(source)
            except (UsageError, OSError) as error:
                self.fault(place, str(error))

    def _step(self, source: Source, context: Context) -> Step | None:
        inner = self.script.mine(source.items("expect"))
        checks = [self._check(check, context) for check in inner]
        step = self._attempt(self.script.step, source, context) if all(checks) else None
        self._claim_id(source)
        if name := source.get("id"):
            self.step_ids.add(str(name))
        if step is None or step.is_check:
            self._name(source, step)
        if step is None:
            self._declare_anyway(source)
            return None
        place = (*source.place, step.kind)
        if step.task:
            self._task(place, step.task)
        if step.spawn or step.run:
            if step.body.name in self._tasks:
                self.fault((*place, "name"), f'an earlier step is named "{step.body.name}"')
            self._tasks.add(step.body.name)
        if step.approve or step.deny:
            self.uses.add("approvals")
        if step.spawn and step.spawn.agent:
            self.clis.add(step.spawn.agent)
        if step.run:
            self._runs.add(step.run.name)
            self._run_words.update(re.findall(r"[\w.-]+", " ".join(step.run.argv)))
        if step.kind in ("reach", "release"):
            self._gate_uses.append((place, step.body))
        if step.kill:  # A live lab's daemon is confined, so its process id means nothing out here.
            self._scripted_only(place)
        for via in self.script.header.via:
            self._on_route(place, step, via)
        return step

    def _on_route(self, place: Place, step: Step, via: str) -> None:
        if step.kind in _OPTIONAL_STEPS and step.kind not in route_class(via).optional_steps:
            self.fault(place, f"the {via} route cannot {step.kind}; change via", key=True)
        elif step.kind in ("switch", "keys") and step.task and "/" in step.task:
            self.fault(place, f"{step.task} has no terminal of its own", key=True)
        elif step.send and step.send.tier and via != "dispatch" and step.task in self._tasks:
            self.fault((*place, "tier"), f"the {via} route cannot change a tier", key=True)
        elif (
            (step.spawn or step.send)
            and is_slash_command(step.message)
            and step.body.literal == (via == "terminal")
        ):
            self.fault(place, _TYPED_AS_COMMAND if step.body.literal else _SENT_AS_TEXT, key=True)
        elif step.spawn and step.spawn.timeout and (via != "dispatch" or step.spawn.role == "host"):
            message = "only a task that dispatch starts has a time limit"
            self.fault((*place, "timeout"), message, key=True)

    def _race(self, place: Place, last: Step, first: Check) -> None:
        """A check that names no task waits for none, and would look before the work is done."""
        if getattr(first.body, "task", None):
            return
        sets_going = last.kind in ("approve", "deny", "release") or (
            last.run and last.run.background
        )
        # After those, a gate's state is already known, and an output check waits by itself.
        if last.spawn or last.send or (sets_going and (first.file or first.request)):
            name = last.body.name if last.spawn or last.run else last.task or "TASK"
            self.fault(place, f'the checks would not wait for {name}; add the step "wait: {name}"')

    def _declare_anyway(self, source: Source) -> None:
        """Keep one faulty step from making every later use of its name a fault too."""
        for kind in ("spawn", "run"):
            if name := Source((), source.get(kind)).get("name"):
                self._tasks.add(str(name))
                self._runs.add(str(name))

    def _check(self, source: Source, context: Context) -> Check | None:
        check = self._attempt(source.build, Check, context)
        self._claim_id(source)
        if check is not None:
            place = (*source.place, check.kind)
            self._blanks(Source(place, source.get(check.kind)))
            if task := getattr(check.body, "task", None):
                self._task((*place, "task"), task)
            if check.log and check.log.after:
                what = "no earlier log check has the id"
                self._refer((*place, "after"), check.log.after, self._log_checks, what)
                earlier = self._log_checks.get(check.log.after)
                if earlier and earlier.task != check.log.task:
                    self.fault((*place, "after"), "after needs a check on the same task's log")
            if check.gate:
                self._gate_uses.append(((*place, "name"), check.gate.name))
            if check.output:
                self._refer((*place, "of"), check.output.of, self._runs, "no run step is named")
            if check.request:
                self._scripted_only(place)
        if source.get("log") and source.get("id"):
            self._log_checks[str(source.get("id"))] = check.log if check else None
        return check

    def _rule(self, source: Source, context: Context) -> None:
        if not (trigger := self._attempt(trigger_of, source, context)):
            return
        groups = dict.fromkeys(groups_of(trigger), "1")
        if not (rule := self._attempt(source.build, Rule, {**context, **groups})):
            return
        self._blanks(source)
        if rule.task:
            self._task((*source.place, "task"), rule.task)
        for block in (rule, *(rule.blocks or ())):
            if agent := block.subagent:
                self.uses.add("subagent")
                if agent.model or agent.effort:
                    self.uses.add("subagent-model")
            if block.background or (agent and agent.background):
                self.uses.add("background")
        if rule.hold:
            self._gates.add(rule.hold)
        for key in ("request", "fail", "hold", "stop", "cut", "error"):
            if key in rule.model_fields_set:
                self._scripted_only((*source.place, key))

    def _blanks(self, source: Source) -> None:
        """A blank condition would be dropped, and the rest would fit more than was meant."""
        for key, value in source.data.items() if isinstance(source.data, dict) else ():
            if value is None:
                message = f"{key} has no value; text that starts with # or & needs quotes"
                self.fault((*source.place, key), message, key=True)

    def _name(self, source: Source, check: Check | Step | None) -> None:
        if name := source.get("id"):
            self.checks[str(name)] = check

    def _claim_id(self, source: Source) -> None:
        if name := source.get("id"):
            if str(name) in self.ids:
                self.fault((*source.place, "id"), f'the id "{name}" is taken')
            self.ids.add(str(name))

    def _scripted_only(self, place: Place) -> None:
        if "live" in self.script.header.modes:
            message = f"{place[-1]} needs the scripted model; take live out of modes"
            self.fault(place, message, key=True)

    def _task(self, place: Place, name: str) -> None:
        root, *path = name.split("/")
        if not all(re.fullmatch(r"[1-9]\d*", part) for part in path):
            self.fault(place, f'"{name}" is not a task; the first child of {root} is {root}/1')
        elif root not in self._run_words:  # A command may have spawned it with --name.
            self._refer(place, root, self._tasks, "no earlier spawn or run step is named")

    def _refer(self, place: Place, name: str, names: Collection[str], what: str) -> None:
        if name not in names:
            self.fault(place, f'{what} "{name}"{suggest(name, names)}')

    def _gate(self, name: str) -> str:
        if not re.fullmatch(r"\w[\w.-]*", name, re.ASCII):
            raise ValueError(f'"{name}" is not a name for a gate')
        self._gates.add(name)
        return f"gate {name}"

    def _task_view(self, name: str) -> Any:
        if name.partition("/")[0] in self._tasks | self._run_words:
            return TaskStandIn(f"id-{name}", f"session-{name}", f"request-{name}")
        return Withheld(f'no earlier spawn step is named "{name}"{suggest(name, self._tasks)}')

    def _output(self, name: str) -> Any:
        if name in self._runs:
            return f"output-{name}"
        return Withheld(f'no earlier run step is named "{name}"{suggest(name, self._runs)}')
