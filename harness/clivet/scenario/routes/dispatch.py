"""Steps carried out through the `dispatch` daemon, as any program could."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

lazy import psutil

from clivet.deadline import Deadline
from clivet.errors import CliError, ClivetError
from clivet.scenario.routes.route import Route, Start, Task, hook_blocked
from clivet_runtime import sessions
from clivet_runtime.client import Client, NotRunning
from clivet_runtime.errors import DispatchError
from clivet_runtime.replies import Status
lazy from clivet.lab import Lab
lazy from clivet_runtime.sandbox import Sandbox

T = TypeVar("T")

_CLOSE_SECS = 30
_EVENTS_SEARCHED = 1000


class DispatchRoute(Route):
    optional_steps = frozenset({"approve", "deny", "restart", "kill"})

    def __init__(self, lab: Lab, deadline: Deadline) -> None:
        super().__init__(lab, deadline)
        self._starting = threading.Lock()

    @property
    def _client(self) -> Client:
        """A task takes its caller's environment, so this has the lab's as it is now."""
        return self.lab.client()

    def spawn(self, start: Start) -> None:
        self._ask(
            lambda client: client.spawn(
                start.cli,
                start.prompt,
                name=start.name,
                tier=start.tier,
                model=start.model,
                effort=start.effort,
                timeout=start.timeout,
                sandbox=start.sandbox,
            )
        )

    def send(self, name: str, text: str, tier: str | None) -> None:
        self._ask(lambda c: c.send(name, text, tier=tier, accept_within=self.deadline.left()))

    def wait(self, name: str) -> None:
        self._raise_if_dead(self.until(name, _stopped, "to stop working"))

    def check_alive(self, name: str) -> None:
        with suppress(DispatchError):  # The scenario may have removed the task, or the daemon.
            if self._client.status(name)["state"] == "failed":
                self._raise_if_dead(self._client.settle(name, _CLOSE_SECS))

    def at_work(self) -> bool:
        with suppress(NotRunning):  # Looking must not start a daemon that the scenario stopped.
            tasks = self._client.tasks(everyone=True)["tasks"]
            return not (all(map(_stopped, tasks)) or any(task["requests"] for task in tasks))
        return False

    def cancel(self, name: str) -> None:
        self._ask(lambda client: client.cancel(name))
        self.until(name, _stopped, "to stop")

    def decide(self, name: str, allow: bool, reason: str | None) -> None:
        request = self.request(name)
        self._ask(lambda c: c.approve(request) if allow else c.deny(request, reason))

    def request(self, name: str) -> str:
        """The id of the task's oldest open approval request, once it has one."""
        status = self.until(name, lambda now: now["requests"] or _stopped(now), "to ask approval")
        if not status["requests"]:
            why = f": {status['error']}" if status["error"] else ""
            raise CliError(f"{name} stopped working without asking for approval{why}")
        return status["requests"][0]["id"]

    def registered(self, command: str) -> bool:
        calls = (call for status in self.everyone() for call in status["running_tools"])
        return any(command in call["summary"] for call in calls)

    def task(self, name: str) -> Task:
        return self.describe(self._ask(lambda client: client.status(name)))

    def describe(self, status: Status) -> Task:
        log_env = None
        if status["sandbox"]:
            sandbox = Sandbox.of_task(Path(self._client.home), status["id"])
            log_env = sandbox.log_environment(self.lab.env)
        return Task(status["id"], status["agent"], status["session"], log_env=log_env)

    def everyone(self) -> list[Status]:
        """Every task in the lab, oldest first."""
        if not Path(self._client.home).exists():
            return []  # Looking must not start the first daemon.
        listing = self._ask(lambda client: client.tasks(everyone=True))
        return sorted(listing["tasks"], key=lambda status: status["created"])

    def until(self, name: str, condition: Callable[[Status], object], what: str) -> Status:
        try:
            return self._ask(lambda client: client.until(name, condition, self.deadline.left()))
        except TimeoutError:
            raise TimeoutError(f"{name} {what}") from None

    def start(self) -> None:
        with self._starting:
            if self._client.daemon_status() is None:
                self.lab.start_daemon()

    def restart(self) -> None:
        self._client.daemon_stop(force=True)
        self.start()

    def kill(self) -> None:
        """No new daemon starts until a step needs one, so that none can tidy up in its place."""
        status = self._client.daemon_status()
        if status is None:
            raise ClivetError("there is no daemon to kill")
        daemon = psutil.Process(status["pid"])
        daemon.kill()

        def dead() -> bool:
            with suppress(psutil.NoSuchProcess):
                return daemon.status() == psutil.STATUS_ZOMBIE
            return True

        self.deadline.until(dead, "the daemon to die")

    def explain(self) -> list[str]:
        lines = []
        with suppress(DispatchError):
            for status in self._client.tasks(everyone=True)["tasks"]:
                name = status["name"] or status["id"]
                if status["error"]:
                    lines.append(f"{name} is {status['state']}: {status['error']}")
                if status["stderr"].strip():
                    lines.append(f"end of {name}'s stderr: {status['stderr'][-400:]}")
                entries = self._client.log(status["id"], _EVENTS_SEARCHED)
                notices = [each["data"]["text"] for each in entries if each["kind"] == "notice"]
                lines += [f"notice from {name}: {text}" for text in [*dict.fromkeys(notices)][-3:]]
                lines += [f"{name} awaits approval: {r['summary']}" for r in status["requests"]]
        return lines

    def close(self) -> None:
        with suppress(NotRunning):
            busy = [s["id"] for s in self._client.tasks(everyone=True)["tasks"] if not _stopped(s)]
            for task in busy:
                self._client.cancel(task)
            for task in busy:
                self._client.settle(task, _CLOSE_SECS)

    def _ask(self, call: Callable[[Client], T]) -> T:
        """A scenario may stop the daemon. As for any caller, the next request starts another."""
        try:
            return call(self._client)
        except NotRunning:
            self.start()
            return call(self._client)

    def _raise_if_dead(self, status: Status) -> None:
        failed = status["state"] == "failed" and not hook_blocked(status["error"])
        if failed and not self._logged_failure(status):
            raise CliError(f"{status['agent']} gave out: {status['error']}")

    def _logged_failure(self, status: Status) -> bool:
        """Whether the turn failed in a way that the CLI lived to write down."""
        task = self.describe(status)
        log = task.session and sessions.find(task.cli, task.session, task.log_env or self.lab.env)
        events = log.read().events if log else []
        return bool(events) and (events[-1].kind, events[-1].status) == ("turn_end", "failed")


def _stopped(status: Status) -> bool:
    return not (status["working"] or status["process"])
