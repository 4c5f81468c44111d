"""Decides checks, from the CLIs' logs, the model's requests and what is on disk."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from clivet import clis
from clivet.claims.trial import Finding
from clivet.errors import CliError
from clivet.model import Request
from clivet.scenario.language.schema import (
    Check,
    FileCheck,
    GateCheck,
    LogCheck,
    OutputCheck,
    RequestCheck,
)
from clivet.scenario.run import wording
from clivet.scenario.run.matching import event_fits, request_fits, text_fits
from clivet.scenario.run.participants import Actor, Participants
from clivet_runtime.sessions import Event

_EVENTS_KEPT = 3


class Unreadable(CliError):
    """The log cannot settle the check, one way or the other."""


class Judge:
    def __init__(self, participants: Participants) -> None:
        self._participants = participants
        self._lab = participants.lab
        self._log_checks: dict[str, LogCheck] = {}
        self._before: dict[Path, bytes] = {}
        self._rested = False

    def remember_files(self) -> None:
        """Note how the files stand before the first step, for `changed`."""
        self._before = _fingerprints(self._lab.home) | _fingerprints(self._lab.workspace)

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
        if check.exit is not None or check.lacks:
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
            if check.count == 0:
                raise Unreadable(f"{missing}, so nothing can be shown to be absent from it")
            asking = {request.session for request in self._lab.model.requests}
            if actor and actor.task.session in asking - {None}:  # The CLI may have moved its logs.
                raise Unreadable(f"{check.task} asked the model, but clivet cannot find its log")
            return Finding(False, wanted, missing)
        transcript = log.read()
        events = transcript.events
        if not transcript.turns:
            raise Unreadable(f"the log of {check.task} holds no turn that clivet can recognise")
        alike = [event for event in events if check.kind in (None, event.kind)]
        for field in ("model", "effort"):
            if getattr(check, field) and alike and not any(getattr(e, field) for e in alike):
                raise Unreadable(
                    f"no {check.kind or 'log'} event of {check.task} gives its {field};"
                    " use a request check"
                )
        matches = [events[index] for index in self._matches(check, events)]
        complete = check.count is not None or check.only_excludes or not matches
        if complete and not transcript.damage.whole:
            raise Unreadable(f"the log of {check.task} is damaged: {transcript.damage}")
        if check.after and check.count == 0 and self._start(check, events) is None:
            raise Unreadable(f"no event is {check.after}, so nothing can be shown to follow it")
        if check.only_excludes:
            selected = self._matches(check.model_copy(update={"lacks": []}), events)
            if spoilt := [events[i] for i in selected if not text_fits(check, events[i].text)]:
                return _spoilt(wanted, list(map(wording.event, spoilt)))
        nearest = matches or alike or events
        shown = tuple(map(wording.event, nearest[-_EVENTS_KEPT:]))
        return _counted(check.count, len(matches), wanted, shown)

    def _find(self, task: str) -> Actor | None:
        actor, command = self._participants.find(task), self._participants.commands.get(task)
        if actor is None and command and command.saw_requests:
            raise Unreadable(
                f"the model was asked while {task} ran, but clivet finds no session that it"
                " started; use a request check with no task"
            )
        return actor

    def _matches(self, check: LogCheck, events: Sequence[Event]) -> list[int]:
        start = self._start(check, events)
        later = range(len(events) if start is None else start, len(events))
        return [index for index in later if event_fits(check, events[index])]

    def _start(self, check: LogCheck, events: Sequence[Event]) -> int | None:
        """Where the check begins to look. None if the event that it comes after is missing."""
        if not check.after:
            return 0
        earlier = self._matches(self._log_checks[check.after], events)
        return earlier[0] + 1 if earlier else None

    def _request(self, check: RequestCheck) -> Finding:
        wanted = wording.wanted(check)
        requests = [request for request in self._lab.model.requests if request.kind == "main"]
        if task := check.task:
            one_each = {request.session: request for request in requests}
            own = {
                key for key, request in one_each.items() if self._participants.made(request, task)
            }
            requests = [request for request in requests if request.session in own]
            if not requests and self._find(task) is None and check.count == 0:
                raise Unreadable(f"there is no {task}, so nothing can be shown of its requests")
        matches = [request for request in requests if request_fits(check, request)]
        if check.only_excludes and len(matches) < len(requests):
            spoilt = [request for request in requests if not request_fits(check, request)]
            return _spoilt(wanted, list(map(wording.request, spoilt)))
        for request in matches:
            self._require_listed(check, request)
        shown = dict.fromkeys(map(wording.request, matches or requests))
        return _counted(check.count, len(matches), wanted, (*shown,)[-_EVENTS_KEPT:])

    def _require_listed(self, check: RequestCheck, request: Request) -> None:
        """A list that leaves out all MCP tools cannot show that one of them is missing."""
        dialect = clis.dialect(request.cli)
        scripts = dialect.script_tool in request.tools
        search = dialect.script_tool if scripts else dialect.search_tool
        hides = search in request.tools and not any("__" in tool for tool in request.tools)
        for tool in check.tools.lacks if hides and search not in check.tools.has else ():
            if "__" in tool or tool in self._lab.stub_tools:
                raise Unreadable(
                    f"{request.cli} keeps MCP tools behind {search}, so its list always lacks"
                    f" {tool}; have a rule call the tool, or add `has: {search}` to claim just that"
                )

    def _file(self, check: FileCheck) -> Finding:
        path, wanted = self._lab.path(check.path), wording.wanted(check)
        if check.changed is not None:
            before = {
                file: mark for file, mark in self._before.items() if file.is_relative_to(path)
            }
            differing = {file for file, _ in before.items() ^ _fingerprints(path).items()}
            if bool(differing) != check.changed:
                names = sorted(file.relative_to(path.parent).as_posix() for file in differing)
                return Finding(False, wanted, f"changed: {', '.join(names) or 'nothing'}")
        exists = path.is_symlink() or path.exists()
        if check.exists is False:
            return Finding(not exists, wanted, "it exists" if exists else "")
        if not (check.exists or check.changed is None or check.looks_at_text):
            return Finding(True, wanted)
        if not exists:
            return Finding(False, wanted, "the file does not exist")
        if not check.looks_at_text:
            return Finding(True, wanted)
        if not (path.is_file() and path.resolve().is_relative_to(self._lab.root)):
            return Finding(False, wanted, "it is not a regular file inside the lab")
        text = path.read_text(encoding="utf-8", errors="replace")
        passed = text_fits(check, text)
        return Finding(passed, wanted, "" if passed else f"it holds {wording.quoted(text)}")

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
        code, text = command.exit, command.stdout + command.stderr
        passed = check.exit in (None, code) and text_fits(check, text)
        state = "it is still running" if code is None else f"it exited {code}"
        found = "" if passed else f"{state} and printed {wording.quoted(text, 600)}"
        return Finding(passed, wording.wanted(check), found)


def _counted(count: int | None, found: int, wanted: str, events: tuple[str, ...]) -> Finding:
    passed = found > 0 if count is None else found == count
    return Finding(passed, wanted, "" if passed else f"found {found or 'none'}", events)


def _spoilt(wanted: str, shown: list[str]) -> Finding:
    return Finding(False, wanted, f"found it in {len(shown)}", (*shown,)[-_EVENTS_KEPT:])


def _fingerprints(top: Path) -> dict[Path, bytes]:
    paths = [top, *top.rglob("*")] if top.is_dir() else [top] if top.exists() else []
    return {path: _fingerprint(path) for path in paths}


def _fingerprint(path: Path) -> bytes:
    if path.is_symlink():
        return bytes(path.readlink())
    if not path.is_file():
        return b""
    return hashlib.sha256(path.read_bytes()).digest() + b"%o" % path.stat().st_mode
