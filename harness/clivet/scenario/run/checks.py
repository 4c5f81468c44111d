"""Decides checks, from the CLIs' logs, the model's requests and what is on disk."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from clivet import clis
from clivet.claims.trial import Finding
from clivet.model import Request
from clivet.scenario.language.checks import (
    Check,
    FileCheck,
    GateCheck,
    LogCheck,
    OutputCheck,
    RequestCheck,
)
from clivet.scenario.run import wording
from clivet.scenario.run.files import Files
from clivet.scenario.run.matching import EventItem, RequestItem, Unreadable, weigh, weigh_json
from clivet.scenario.run.participants import Actor, Participants
from clivet.scenario.run.texts import Texts
from clivet_runtime.sessions import Event

_EVENTS_KEPT = 3


class Judge:
    def __init__(self, participants: Participants, reaches: Callable[[Request, str], bool]) -> None:
        """`reaches` says whether a request lets the model reach a tool."""
        self._participants, self._reaches = participants, reaches
        self._lab = participants.lab
        self._log_checks: dict[str, LogCheck] = {}
        self._files = Files(self._lab.root)
        self._rested = False

    def remember_files(self) -> None:
        """Note how the files stand before the first step, for `changed`."""
        self._files.remember(self._lab.home, self._lab.workspace)

    def introduce(self, check: Check) -> None:
        """Let later checks name this one in `after`."""
        if check.id and check.log:
            self._log_checks[check.id] = check.log

    def settle(self, check: Check) -> None:
        """Wait until what the check looks at can no longer change."""
        if task := getattr(check.body, "task", None):
            self._participants.settle(task)
        elif check.output:
            self._settle_output(check.output)
        elif not self._rested:
            self._participants.come_to_rest()
            self._rested = True

    def _settle_output(self, check: OutputCheck) -> None:
        if check.exit is not None or check.lacks or check.fields:
            self._participants.wait(check.of)
            return
        # A command in the background may never exit, so it is enough that it prints the text.
        command, deadline = self._participants.commands[check.of], self._participants.deadline
        with deadline.within(deadline.seconds), suppress(TimeoutError):
            deadline.until(lambda: command.exit is not None or self._output(check).passed, "")

    def decide(self, check: Check) -> Finding:
        finding: Finding = getattr(self, f"_{check.kind}")(check.body)
        return finding

    def _log(self, check: LogCheck) -> Finding:
        wanted = wording.wanted(check)
        actor = self._find(check.task)
        log = self._participants.log(actor)
        if log is None:
            missing = f"{check.task} has no log" if actor else f"there is no {check.task}"
            if check.count == 0 or not check.picks:
                raise Unreadable(f"{missing}, so nothing can be shown to be absent from it")
            asking = {request.session for request in self._lab.model.requests}
            if actor and actor.task.session in asking - {None}:  # The CLI may have moved its logs.
                raise Unreadable(f"{check.task} asked the model, but clivet cannot find its log")
            return Finding(False, wanted, missing)
        transcript = log.read()
        events, dialect = transcript.events, clis.dialect(log.cli)
        if dialect.script_tool is None or check.tool != dialect.script_tool:
            events = list(dialect.without_scripts(events))
        if not transcript.turns:
            raise Unreadable(f"the log of {check.task} holds no turn that clivet can recognise")
        alike = [event for event in events if check.kind in (None, event.kind)]
        for field in ("model", "effort"):
            if getattr(check, field) and alike and not any(getattr(e, field) for e in alike):
                raise Unreadable(
                    f"no {check.kind or 'log'} event of {check.task} gives its {field};"
                    " use a request check"
                )
        if check.after and check.count == 0 and self._start(check, events) is None:
            raise Unreadable(f"no event is {check.after}, so nothing can be shown to follow it")
        items = [EventItem(check, events[index]) for index in self._later(check, events)]
        finding = weigh(check, [item for item in items if item.in_scope()])
        complete = check.count is not None or check.every or check.excludes or not finding.passed
        if complete and not transcript.damage.whole:
            raise Unreadable(f"the log of {check.task} is damaged: {transcript.damage}")
        # A log holds more than its events, and a check of the whole log is about all of it.
        if finding.passed and check.model_fields_set == {"task", "lacks"}:
            records = Texts.of_json([record for _, record in log.records()])
            if records.has_any(check.lacks):
                return Finding(False, wanted, "it is in a record, outside the events' text")
        nearest = tuple(map(wording.event, (alike or events)[-_EVENTS_KEPT:]))
        return replace(finding, events=finding.events or nearest)

    def _find(self, task: str) -> Actor | None:
        actor, command = self._participants.find(task), self._participants.commands.get(task)
        if actor is None and command and command.saw_requests:
            raise Unreadable(
                f"the model was asked while {task} ran, but clivet finds no session that it"
                " started; use a request check with no task"
            )
        return actor

    def _later(self, check: LogCheck, events: Sequence[Event]) -> range:
        start = self._start(check, events)
        return range(len(events) if start is None else start, len(events))

    def _start(self, check: LogCheck, events: Sequence[Event]) -> int | None:
        """Where the check begins to look. None if the event that it comes after is missing."""
        if not check.after:
            return 0
        earlier = self._log_checks[check.after]
        fitting = (n for n in self._later(earlier, events) if EventItem(earlier, events[n]).fits())
        return next((index + 1 for index in fitting), None)

    def _request(self, check: RequestCheck) -> Finding:
        everything = list(self._lab.model.requests)
        everything += [] if check.kind else map(self._other_request, self._lab.model.unanswered)
        own = self._requests_of(check.task, everything) if check.task else everything
        if check.task and not own and self._find(check.task) is None and check.count == 0:
            raise Unreadable(f"there is no {check.task}, so nothing can be shown of its requests")
        finding = self._weigh_requests(check, own)
        # A request for a title may not say whose it is.
        sessions = {request.session for request in everything if request.kind == "main"}
        unowned = [r for r in everything if r.session not in sessions and r not in own]
        if check.task and unowned:
            with_those = self._weigh_requests(check, own + unowned)
            if sessions <= {request.session for request in own}:
                return with_those
            if with_those.passed != finding.passed:
                raise Unreadable(
                    f"{finding.wanted}, but that turns on a {wording.request(unowned[0])}"
                    " that does not say whose it is; leave task out"
                )
        return finding

    def _other_request(self, body: bytes) -> Request:
        """A body that was sent to another path, as to count its tokens."""
        sent = {"body": body.decode(errors="replace")}
        return Request(
            cli="",
            kind="side",
            session=None,
            parent=None,
            model="another path",
            effort=None,
            tools=(),
            entries=(),
            news=(),
            workspace=self._lab.workspace,
            headers={},
            body=sent,
        )

    def _weigh_requests(self, check: RequestCheck, requests: list[Request]) -> Finding:
        counted, besides = [], []
        # Text that is said never to be sent must not be in a title's request or the like.
        absent = (check.contains or check.matches) if check.count == 0 else check.lacks
        for request in requests:
            if request.kind == (check.kind or "main"):
                counted.append(RequestItem(check, request, self._reaches))
            elif absent and check.kind is None:
                besides.append(RequestItem(check, request, self._reaches))
        return weigh(check, counted, besides)

    def _requests_of(self, task: str, requests: list[Request]) -> list[Request]:
        main_last = sorted(requests, key=lambda request: request.kind == "main")
        one_each = {request.session: request for request in main_last}
        own = {key for key, each in one_each.items() if key and self._participants.made(each, task)}
        return [request for request in requests if request.session in own]

    def _file(self, check: FileCheck) -> Finding:
        return self._files.decide(check, self._lab.path(check.path))

    def _gate(self, check: GateCheck) -> Finding:
        gate = self._lab.gate(check.name)
        waiting = gate.waiting
        if gate.passed or waiting:
            found = "it passed" if gate.passed else "it is waiting"
        else:
            found = "it ended at the gate" if gate.reached else "nothing came to the gate"
        passed = gate.passed == check.passed if check.waiting is None else waiting == check.waiting
        return Finding(passed, wording.wanted(check), found)

    def _output(self, check: OutputCheck) -> Finding:
        command = self._participants.commands[check.of]
        code, stdout, stderr = command.exit, command.stdout, command.stderr
        fault = weigh_json(check.fields, stdout) if check.fields else None
        passed = check.exit in (None, code) and Texts.of_files(stdout + stderr).fits(check)
        if passed and not fault:
            return Finding(True, wording.wanted(check))
        state = "it is still running" if code is None else f"it exited {code}"
        found = f"{state} and printed {wording.quoted(stdout + stderr)}"
        return Finding(False, wording.wanted(check), "; ".join(filter(None, (fault, found))))
