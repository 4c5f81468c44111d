"""Main sessions: CLIs that the harness drives itself, so that `dispatch` sees them as callers."""

import asyncio
import uuid
from collections.abc import Coroutine
from dataclasses import replace
from typing import Any, TypeVar, cast

from clivet.deadline import Deadline
from clivet.errors import CliError
from clivet.model import loop
from clivet.scenario.routes.route import Route, Start, Task, hook_blocked
from clivet_runtime import sessions
from clivet_runtime.agents import drivers
from clivet_runtime.agents.process import CliProcess
from clivet_runtime.clis import driver, signals
from clivet_runtime.clis.transport import Closed
from clivet_runtime.system import processes
lazy from clivet.lab import Lab

T = TypeVar("T")

_STOP_SECS = 10


class Host:
    """One session. Its process stays while it is idle, so that something can wake it."""

    def __init__(self, cli: str, launch: driver.Launch) -> None:
        self.cli = cli
        self.launch = launch
        self.busy = False
        self.endings: list[str] = []
        """How each turn ended that the log is to show."""
        self.was_blocked = False
        self.calls: dict[str, str] = {}
        self.requests: list[str] = []
        self._process: CliProcess | None = None
        self._unread: set[str] = set()
        self._running: tuple[driver.Driver, CliProcess] | None = None

    @property
    def stderr(self) -> str:
        return self._process.stderr if self._process else ""

    async def submit(self, text: str) -> None:
        message = str(uuid.uuid4())
        self._unread.add(message)
        self.busy = True
        try:
            await (await self._driver()).submit(message, text)
        except Closed:
            await self.stop()
            raise self._death() from None

    async def decide(self, allow: bool, reason: str) -> None:
        (await self._driver()).decide(self.requests.pop(0), allow, reason)

    async def stop(self) -> None:
        if running := self._running:
            self._running = None
            agent, process = running
            try:
                await asyncio.wait_for(agent.stop(), _STOP_SECS)
            finally:
                await process.stop(program_grace=agent.exit_secs)
        self.busy = False

    def check_alive(self) -> None:
        if self._running and self._running[1].ended.done():
            raise self._death()

    def _death(self) -> CliError:
        return CliError(f"{self.cli} exited: {self.stderr}")

    async def _driver(self) -> driver.Driver:
        if self._running:
            return self._running[0]
        agent = drivers.create(self.cli, self.launch, self._note)
        tree = await processes.start(agent.command(), self.launch.cwd, agent.environment())
        self._process = CliProcess(tree)
        self._running = (agent, self._process)
        await agent.open(self._process.channel)
        return agent

    def _note(self, signal: signals.Signal) -> None:
        match signal:
            case signals.SessionOpened(session):
                self.launch = replace(self.launch, session=session)
            case signals.TurnStarted():
                self.busy = True
            case signals.MessageRead(message) | signals.MessageRefused(message):
                self._unread.discard(message)
            case signals.ToolStarted():
                self.calls[signal.call] = signal.detail
            case signals.ToolEnded():
                self.calls.pop(signal.call, None)
            case signals.ApprovalAsked():
                self.requests.append(signal.request)
            case signals.ApprovalWithdrawn(request) if request in self.requests:
                self.requests.remove(request)
            case signals.TurnEnded():
                if hook_blocked(signal.error):
                    self.was_blocked = True
                else:
                    self.endings.append(signal.status)
                self.busy = bool(self._unread)
            case signals.Idle():
                self._unread.clear()
                self.busy = False


class HostRoute(Route):
    def __init__(self, lab: Lab, deadline: Deadline) -> None:
        super().__init__(lab, deadline)
        self._hosts: dict[str, Host] = {}

    def spawn(self, start: Start) -> None:
        launch = driver.Launch(
            str(self.lab.executable(start.cli)),
            self.lab.workspace,
            self.lab.env,
            tier=cast(driver.Tier, start.tier),
            model=start.model,
            effort=start.effort,
        )
        self._hosts[start.name] = Host(start.cli, launch)
        self.send(start.name, start.prompt, None)

    def send(self, name: str, text: str, tier: str | None) -> None:
        host = self._hosts[name]
        if tier not in (None, host.launch.tier):
            loop.run(host.stop())
            host.launch = replace(host.launch, tier=cast(driver.Tier, tier))
        self._run(host.submit(text), f"{name} to accept the text")

    def wait(self, name: str) -> None:
        host = self._hosts[name]

        def at_rest() -> bool:
            host.check_alive()
            if host.busy:
                return False
            # The process lives on, so its log can still be behind its protocol.
            log = sessions.find(host.cli, host.launch.session or "", self.lab.env)
            ends = [e.status for e in log.read().events if e.kind == "turn_end"] if log else []
            # Some logs do show a blocked turn, which must not stand in for a later one.
            if host.was_blocked and ends.count("completed") < host.endings.count("completed"):
                return False
            return len(ends) >= len(host.endings) and not host.busy

        self.deadline.until(at_rest, f"{name} to stop working")

    def cancel(self, name: str) -> None:
        loop.run(self._hosts[name].stop())
        self._hosts[name].endings.clear()  # With the process gone, the log is final.

    def decide(self, name: str, allow: bool, reason: str | None) -> None:
        host = self._hosts[name]
        self.deadline.until(lambda: host.requests, f"{name} to ask approval")
        loop.run(host.decide(allow, reason or ""))

    def registered(self, command: str) -> bool:
        hosts = self._hosts.values()
        return any(command in detail for host in hosts for detail in list(host.calls.values()))

    def task(self, name: str) -> Task:
        host = self._hosts[name]
        return Task(name, host.cli, host.launch.session, next(iter(host.requests), None))

    def check_alive(self, name: str) -> None:
        self._hosts[name].check_alive()

    def at_work(self) -> bool:
        hosts = self._hosts.values()
        return any(host.busy for host in hosts) and not any(host.requests for host in hosts)

    def explain(self) -> list[str]:
        said = {name: host.stderr for name, host in self._hosts.items()}
        return [f"end of {name}'s stderr: {text[-400:]}" for name, text in said.items() if text]

    def close(self) -> None:
        async def stop_all() -> None:
            await asyncio.gather(*(host.stop() for host in self._hosts.values()))

        loop.run(stop_all())

    def _run(self, work: Coroutine[Any, Any, T], what: str) -> T:
        try:
            return loop.run(asyncio.wait_for(work, self.deadline.left()))
        except TimeoutError:
            raise TimeoutError(what) from None
