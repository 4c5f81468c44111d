"""Runs one script in one lab: its steps, then its checks."""

import secrets
from contextlib import suppress
from dataclasses import replace

from clivet.claims.claim import LEFTOVERS
from clivet.claims.trial import Decided, Finding, Trial
from clivet.deadline import Deadline
from clivet.errors import ClivetError, NotRun
from clivet.scenario.language.checks import Check
from clivet.scenario.language.schema import Step
from clivet.scenario.language.script import Script, Source, Values
from clivet.scenario.language.templates import render
from clivet.scenario.routes.route import Start
from clivet.scenario.run import lab_setup, wording
from clivet.scenario.run.checks import Judge
from clivet.scenario.run.command import Command
from clivet.scenario.run.gate_steps import GateSteps
from clivet.scenario.run.matching import Unreadable
from clivet.scenario.run.participants import Participants
from clivet.scenario.run.tools import Tools
from clivet_runtime.errors import DispatchError
lazy from clivet.lab import Lab
lazy from clivet.lab.askers import Askers


class TaskView:
    """`tasks.NAME` in a template. Each value is waited for."""

    def __init__(self, participants: Participants, name: str) -> None:
        self._participants, self._name = participants, name

    @property
    def id(self) -> str:
        return self._participants.await_actor(self._name).task.id

    @property
    def session(self) -> str:
        return self._participants.deadline.until(
            lambda: self._participants.await_actor(self._name).task.session,
            f"the session of {self._name}",
        )

    @property
    def request(self) -> str:
        return self._participants.dispatch.request(self.id)


class Runner:
    def __init__(
        self, script: Script, lab: Lab, deadline: Deadline, via: str, trial: Trial
    ) -> None:
        self._script, self._lab, self._deadline, self._trial = script, lab, deadline, trial
        self._participants = participants = Participants(lab, deadline, via)
        self._judge = Judge(participants, Tools(participants, self._furnish_twin).reaches)
        self._rules: list[lab_setup.ScriptedRule] = []
        self._gates = GateSteps(participants, self._rules)
        self._values = Values(
            tokens={name: f"tok-{secrets.token_hex(6)}" for name in script.header.tokens},
            models=lab.models(script.cli),
            gate=lambda name: lab.gate(name).command,
            task=lambda name: TaskView(participants, name),
            output=self._output,
        )
        if script.obstacle:
            raise NotRun(script.obstacle)
        self._context = script.context(self._values)
        self._last_task: str | None = None
        self._askers = Askers(lab.builds, lab.model.origin)
        self._printed: set[str] = set()
        self._run_lines: dict[str, int] = {}

    def run(self) -> None:
        trial, whole = self._trial, False
        try:
            with trial.guarded():
                self._prepare()
                for source in self._script.steps:
                    self._step(source)
                self._final_checks()
                whole = True
            trial.error = self._askers.impostor or trial.error
            with suppress(ClivetError, DispatchError):
                trial.route = self._participants.route_of(self._script.cli)
            if trial.error or (trial.failed and not trial.bit):
                self._explain()
        finally:
            with trial.guarded():
                self._participants.close()
        if whole and not trial.error:
            with trial.guarded():
                left = self._lab.leftovers()
                found = f"still running: {'; '.join(left)}" if left else ""
                trial.record(Finding(not left, "wanted no process left", found, id=LEFTOVERS))

    def _output(self, name: str) -> str:
        command = self._participants.commands[name]
        self._deadline.until(
            lambda: command.exit is not None or name in self._printed or "\n" in command.stdout,
            f"{name} to print a line",
        )
        return command.stdout.strip()

    def _note_output(self) -> None:
        """After a wait of the scenario's own, what a command has printed needs no line end."""
        self._printed |= {name for name, each in self._participants.commands.items() if each.stdout}

    def _prepare(self) -> None:
        script, lab = self._script, self._lab
        files = lab_setup.furnish(lab, script, self._context)
        self._gates.prompts += [text for text in files if "Please run" in text]
        if lab.live is None and script.rules:
            context = script.context(self._values, for_model=True)
            self._rules += [
                lab_setup.ScriptedRule(r, context, self._participants) for r in script.rules
            ]
            lab.model.rules = [scripted.rule for scripted in self._rules]
        if "changed" in str(
            [source.data for source in (*script.checks, *script.variables.values())]
        ):
            self._judge.remember_files()
        if any(step.get("run") for step in script.steps):
            lab.model.observers.append(self._askers.observe)
        spawns = [step.get("spawn") for step in script.steps if step.get("spawn")]
        if all("agent" in spawn for spawn in spawns):
            lab.watch_starts()
        # A caller in a sandbox could not start one. Any other starts it when it needs it.
        if lab.live or script.mentions("dispatch"):
            lab.start_daemon()

    def _furnish_twin(self, lab: Lab) -> None:
        """Nothing would release a gate there."""
        values = replace(self._values, gate=lambda _: "true")
        lab_setup.furnish(lab, self._script, self._script.context(values))

    def _check_commands(self) -> None:
        """A command that failed leaves the claim untested, unless its exit is part of the claim."""
        for name, command in self._participants.commands.items():
            if command.exit and not (command.stopped or self._checks_exit(name)):
                self._trial.line = self._run_lines[name]
                said = wording.quoted(command.stdout + command.stderr)
                raise ClivetError(
                    f"the step {name} exited {command.exit} and printed {said}; if that is"
                    f" expected, check it with output: {{of: {name}, exit: {command.exit}}}"
                )

    def _checks_exit(self, name: str) -> bool:
        """A control may also make a command fail in order to change what it prints."""
        for check in self._script.checks:
            terms = check.get("output") or {}  # Some of its values may not be known yet.
            terms = terms if isinstance(terms, dict) else render(terms, self._context, check.place)
            counts = "exit" in terms or (terms and self._trial.control)
            if counts and render(terms["of"], self._context, check.place) == name:
                return True
        return False

    def _step(self, source: Source) -> None:
        trial = self._trial
        trial.line = self._line(source)
        step = self._script.step(source, self._context)
        trial.steps.append(wording.step(step))
        self._last_task = step.spawn.name if step.spawn else step.task or self._last_task
        found = ""
        try:
            with self._deadline.within(self._limit(step)):
                self._act(step, source)
        except TimeoutError as error:
            if not step.is_check:
                raise
            found = f"gave up waiting for {error}"
        self._check_commands()
        if step.id and step.is_check:
            wanted = (
                "" if step.expect and found else f"wanted the step to finish: {trial.steps[-1]}"
            )
            self._record(Finding(not found, wanted, found, id=step.id, line=self._line(source)))
            if found:
                raise Decided  # What follows was written for a run in which this step finished.

    def _limit(self, step: Step) -> float | None:
        if not step.is_check:
            return step.timeout
        # Slow steps before it must not make a check false, so it does not share their time.
        # A control gets no less, or a busy machine could make it bite.
        return step.timeout or self._deadline.seconds

    def _act(self, step: Step, source: Source) -> None:
        participants, body = self._participants, step.body
        if step.kind in ("cancel", "restart", "kill", "keys", "run"):
            self._gates.interrupted()
        match step.kind:
            case "spawn":
                self._gates.prompts.append(body.prompt)
                fields = body.model_dump(exclude={"agent", "role", "literal"})
                cli, sandbox = body.agent or self._script.cli, self._script.header.sandbox
                participants.spawn(
                    Start(**fields, cli=cli, host=body.role == "host", sandbox=sandbox)
                )
            case "wait":
                participants.wait(body)
            case "reach":
                self._gates.reach(body)
                self._note_output()
            case "release":
                self._gates.release(body)
            case "restart":
                participants.dispatch.restart()
            case "kill":
                participants.dispatch.kill()
            case "run":
                self._gates.prompts += [word for word in body.argv if "Please run" in word]
                self._run_lines[body.name] = self._line(source)
                participants.commands[body.name] = Command(body, self._lab)
                if not body.background:
                    participants.wait(body.name)
            case "expect":
                self._expect(body, self._script.mine(source.items("expect")))
            case "cancel" if body in participants.commands:
                participants.commands[body].stop()
            case _:
                self._act_on_task(step)

    def _act_on_task(self, step: Step) -> None:
        assert step.task
        route, name = self._participants.driven(step.task)
        if step.send:
            self._gates.prompts.append(step.send.text)
            route.send(name, step.send.text, step.send.tier)
        elif step.cancel:
            route.cancel(name)
        elif step.switch:
            route.switch(name, step.switch.model)
        elif step.keys:
            route.keys(name, step.keys.press)
        else:
            route.decide(name, step.deny is None, step.deny.reason if step.deny else None)

    def _expect(self, checks: list[Check], sources: list[Source]) -> None:
        findings: list[Finding] = []
        unreadable: Unreadable | None = None

        def all_hold() -> bool:
            nonlocal findings, unreadable
            try:
                findings, unreadable = list(map(self._decide, checks, sources, strict=False)), None
            except Unreadable as error:  # A log that is being written can be so for a moment.
                unreadable = error
            return not unreadable and all(finding.passed for finding in findings)

        for check in checks:
            self._judge.introduce(check)
        try:
            self._deadline.until(all_hold, "the checks to be decided")
        except TimeoutError:
            if not (unreadable or any(not finding.passed for finding in findings)):
                raise
        if unreadable:
            raise unreadable
        for finding in findings:
            if finding.passed or finding.given:
                self._record(finding)
        if false := [str(finding) for finding in findings if not finding.passed]:
            raise TimeoutError(f"checks to hold: {'; '.join(false)}")

    def _final_checks(self) -> None:
        control, target = self._trial.control, None
        for index, source in enumerate(self._script.expect):
            if target and not any(later.get("given") for later in self._script.expect[index:]):
                break
            self._trial.line = self._line(source)
            check = source.build(Check, self._context)
            self._judge.introduce(check)
            if target and not check.given:
                continue  # The control may have left its task at work for good.
            self._judge.settle(check)  # Under a control too: a later check may rely on the wait.
            if control is None or check.given:
                self._record(self._decide(check, source))
            elif check.id == control.breaks:
                target = self._decide(check, source)
        if target:  # It ends the run, so it comes after every precondition.
            self._record(target)

    def _decide(self, check: Check, source: Source) -> Finding:
        # The numbers are those of the entry, and of its step if it has one.
        numbers = ".".join(str(part + 1) for part in source.place if isinstance(part, int))
        name = check.id or f"{check.kind}-{numbers or 1}"
        finding = self._judge.decide(check)
        return replace(finding, id=name, given=check.given, line=self._line(source))

    def _record(self, finding: Finding) -> None:
        self._note_output()
        self._participants.check_fair()
        self._check_commands()
        if not finding.passed:
            # A crash makes anything false, and says nothing of the claim.
            self._participants.check_alive()
        self._trial.record(finding)

    def _explain(self) -> None:
        notes = self._trial.notes
        with suppress(ClivetError, DispatchError):
            log = (
                self._participants.log(self._participants.find(self._last_task))
                if self._last_task
                else None
            )
            if events := log.read().events[-3:] if log else []:
                notes.append(f"last log events: {' · '.join(map(wording.event, events))}")
        notes += [line for route in self._participants.routes for line in route.explain()]
        notes += lab_setup.server_faults(self._lab, self._script, self._context, notes)
        if unused := [str(self._line(rule.source)) for rule in self._rules if not rule.given]:
            notes.append(f"no request fitted the model's rule on line {', '.join(unused)}")

    def _line(self, source: Source) -> int:
        return self._script.document.position(source.place)[0]
