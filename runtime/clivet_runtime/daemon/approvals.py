"""Approval requests: where each goes, and who may decide it."""

from clivet_runtime import replies
from clivet_runtime.clis.signals import ApprovalAsked
from clivet_runtime.daemon import rules
from clivet_runtime.daemon.ledger import Ledger, Processes, excerpt
from clivet_runtime.daemon.records import Request, Task
from clivet_runtime.errors import DispatchError
from clivet_runtime.identity import Caller
from clivet_runtime.text import one_line


class Approvals:
    def __init__(self, ledger: Ledger, processes: Processes) -> None:
        self._ledger = ledger
        self._store = ledger.store
        self._processes = processes

    def open(self, task: Task, asked: ApprovalAsked) -> None:
        approver = rules.approver(self._ledger.line(task))
        summary = one_line(f"{asked.tool}: {asked.detail}")
        id = self._store.add_request(task.id, approver, asked.request, summary)
        fields = self._ledger.shortened(task, f"{id}.txt", asked.detail)
        self._ledger.post(approver, task, "approval", request=id, tool=asked.tool, **fields)

    def decide(self, caller: Caller, id: str, allow: bool, reason: str | None) -> replies.Decided:
        with self._ledger.change():
            if (request := self._store.request(id)) is None:
                raise DispatchError(f"there is no request {id[:80]!r}; `dispatch inbox` gives ids")
            self._check(caller, request, allow)
            reason = reason or "The approver denied this request."
            self._close(request, "approved" if allow else "denied", str(caller), reason)
        return {"id": request.id, "task": request.task, "allowed": allow}

    def expire(self, task: str, native: str) -> None:
        with self._ledger.change():
            for request in self._store.open_requests(task):
                if request.native == native:
                    reason = "Nobody decided this request in time, so it is denied."
                    self._close(request, "denied", "the time-out", reason)

    def withdraw(self, task: str, native: str) -> None:
        for request in self._store.open_requests(task):
            if request.native == native:
                self._close(request, "withdrawn", "the CLI")

    def lapse(self, task: str) -> None:
        for request in self._store.open_requests(task):
            self._close(request, "lapsed", "the end of its process")

    def _check(self, caller: Caller, request: Request, allow: bool) -> None:
        if request.outcome:
            raise DispatchError(f"request {request.id} is closed: {request.outcome}")
        if caller.task and not request.approver.startswith(str(Caller(caller.task))):
            raise DispatchError(f"request {request.id} is for {request.approver} to decide")
        if allow and not caller.is_person and self._store.request_mail(request):
            how = "run `dispatch inbox`"
            if request.approver != str(caller):
                how = f"it goes to {request.approver}, who has not taken it"
            raise DispatchError(f"request {request.id} must be read before it is approved; {how}")

    def _close(self, request: Request, outcome: str, by: str, reason: str = "") -> None:
        self._store.close_request(request.id, f"{outcome} by {by}")
        if unread := self._store.request_mail(request):
            self._ledger.take(request.approver, unread.seq)
        allow = outcome == "approved"
        task = self._ledger.task(request.task)
        why = None if allow else excerpt(reason)
        self._ledger.record(task, outcome, request=request.id, by=by, reason=why)
        if reason:
            self._ledger.then(
                lambda: self._processes.decide(
                    task.id, request.native, allow, "" if allow else reason
                )
            )
