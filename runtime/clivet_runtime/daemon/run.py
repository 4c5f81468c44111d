"""The life of one agent process, from queued input until its last descendant is gone."""

import asyncio
import functools
import logging
from asyncio import FIRST_COMPLETED
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from clivet_runtime.clis import signals
from clivet_runtime.clis.driver import UnknownModel
from clivet_runtime.clis.transport import AgentError, Closed, Refused
from clivet_runtime.config import Config
from clivet_runtime.daemon import faults, native
from clivet_runtime.daemon.agent import Agent, Launcher, collision_pauses
from clivet_runtime.daemon.changes import Changes
from clivet_runtime.daemon.core import Core
from clivet_runtime.daemon.records import Task
from clivet_runtime.daemon.turns import Message
from clivet_runtime.daemon.watchdog import Watchdog
from clivet_runtime.errors import DispatchError

log = logging.getLogger(__name__)

_SAVE_AGAIN_SECS = 2
_SIGNS_OF_LIFE = (
    signals.Text,
    signals.Activity,
    signals.ToolStarted,
    signals.ToolEnded,
    signals.Blocked,
    signals.Usage,
)


@dataclass(frozen=True)
class Surroundings:
    core: Core
    launcher: Launcher
    changes: Changes
    settings: Config
    environments: Mapping[str, Mapping[str, str]]


class Run:
    def __init__(self, around: Surroundings, task: str, previous: Run | None) -> None:
        self.turns = around.core.turns(task)
        self.agent: Agent | None = None
        self.opened = False
        self.answered = 0  # The number of the last input that the CLI took or refused.
        self.joined = False  # Whether that one went into a running turn.
        self.vetting = False  # Its caller still waits, and would rather hear of a bad model.
        self.refusal: str | None = None
        self.unkillable: str | None = None
        self.unsaved: str | None = None  # Why it failed, while the store cannot take that.
        self._around = around
        self._core = around.core
        self._task = task
        self._fault: str | None = None
        self._unsaved: str | None = None
        self._input = asyncio.Event()
        self._ending: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._undecided: dict[str, asyncio.TimerHandle] = {}
        self._watchdog = Watchdog(around.settings.stall_minutes * 60, self._set_stalled)
        self.life = asyncio.create_task(self._live(previous))

    @functools.cached_property
    def _pauses(self) -> list[float]:
        return collision_pauses()

    def wake(self) -> None:
        self._input.set()

    def stop(self) -> None:
        self.turns.over = True
        self._end()

    def decide(self, request: str, allow: bool, reason: str) -> None:
        self._forget(request)
        if self.agent:
            self._guarded(functools.partial(self.agent.driver.decide, request, allow, reason))

    async def _live(self, previous: Run | None) -> None:
        if previous:
            await asyncio.wait([previous.life])
            if previous.unkillable:
                self.unkillable = previous.unkillable
                self._fail(f"its last process is still there: {previous.unkillable}")
            del previous
        if not self._ending.done():
            try:
                await self._attend()
            except Exception as error:
                self._fail(faults.explain(error))
        # With a full disk the failure itself cannot be saved, and the task must not hang for ever.
        while self._fault and not self.turns.over:
            self.unsaved = self._unsaved or self._fault  # Only now has its process gone.
            self._around.changes.notify([self._task, self._core.ledger.task(self._task).owner])
            await asyncio.sleep(_SAVE_AGAIN_SECS)
            self._fail(self._fault)
        self.unsaved = None

    async def _attend(self) -> None:
        task, env = self._core.ledger.task(self._task), self._around.environments[self._task]
        if task.session and not task.heard and await asyncio.to_thread(native.is_blank, task):
            task.session = None  # All its input is still saved, so a new session loses nothing.
        while not self._ending.done():
            await self._run_process(task, env)
            if not self._ending.done():  # Its start collided, before it was given anything.
                await asyncio.wait([self._ending], timeout=self._pauses.pop(0))
        if left := self._core.store.task(self._task):
            self._note_log(left.log_home, await asyncio.to_thread(native.mark, left))

    async def _run_process(self, task: Task, env: Mapping[str, str]) -> None:
        setup = self._core.store.setup(task.id)
        self.agent = await self._around.launcher.start(task, setup, env, self._receive)
        talk = asyncio.create_task(self._talk(self.agent))
        try:
            # Only now, so that the first import of the log readers overlaps with the CLI's start.
            self._note_log(native.home(task, env), None)
            self._watchdog.await_first()
            either = [self._ending, talk]
            done, _ = await asyncio.wait(either, timeout=task.timeout, return_when=FIRST_COMPLETED)
            if not done:
                self._guarded(lambda: self._core.tasks.time_out(self._task))
        finally:
            if not talk.done():
                self._end()
            try:
                await self.agent.close()
            except DispatchError as error:
                self._end()
                self.unkillable = str(error)
                self.turns.report_survivor(self.unkillable)
            finally:
                talk.cancel()

    async def _talk(self, agent: Agent) -> None:
        """Ends the run before it returns, unless another start is worth a try."""
        try:
            try:
                if not self._ending.done():
                    await agent.driver.open(agent.channel)
                    await self._feed(agent)
            except UnknownModel as error:
                self._refuse(await agent.explain(error))
            except AgentError as error:
                again = not self.opened and self._pauses and await agent.collided(error)
                if not (again or self._ending.done()):
                    self._fail(await agent.explain(error))
        except Exception as error:
            self._fail(faults.explain(error))

    async def _feed(self, agent: Agent) -> None:
        self.opened = True
        self._around.changes.notify([self._task])
        closed = asyncio.create_task(agent.channel.closed())
        closed.add_done_callback(self._heard_close)
        while not closed.done():
            self._input.clear()
            if message := self.turns.next_message():
                await self._submit(agent, message)
            else:
                await self._input.wait()
        closed.result()
        raise Closed("the CLI closed its output")

    async def _submit(self, agent: Agent, message: Message) -> None:
        if not self.turns.in_turn:
            self._watchdog.await_first()
        try:
            self.joined = await agent.driver.submit(message.id, message.text, message.files)
        except Refused as refusal:
            self.turns.refused(message, f"{agent.name}: {refusal.reason}")
        else:
            self.turns.accepted()
        self.answered = message.last_input
        self._around.changes.notify([self._task])
        if self.turns.over:
            self._end()

    def _heard_close(self, closed: asyncio.Task[None]) -> None:
        if not closed.cancelled() and (error := closed.exception()):
            log.warning("task %s: %r", self._task, error)
        self.wake()

    def _receive(self, signal: signals.Signal) -> None:
        if self.refusal or (self._fault and not self.turns.over):
            return
        if not isinstance(signal, signals.Activity):
            self._guarded(lambda: self.turns.receive(signal))
        if self.turns.over:
            self._end()
        elif not self._ending.done():
            self._keep_time(signal)

    def _keep_time(self, signal: signals.Signal) -> None:
        match signal:
            case signals.TurnStarted():
                self._watchdog.await_first()
                self.wake()
            case signals.TurnEnded():
                self._watchdog.rest()
            case signals.ApprovalAsked(request):
                self._watchdog.rest()
                self._undecided[request] = asyncio.get_running_loop().call_later(
                    self._around.settings.approval_timeout_minutes * 60,
                    self._guarded,
                    lambda: self._core.approvals.expire(self._task, request),
                )
            case signals.ApprovalWithdrawn(request):
                self._forget(request)
            case _ if isinstance(signal, _SIGNS_OF_LIFE):
                self._alive()

    def _forget(self, request: str) -> None:
        if timer := self._undecided.pop(request, None):
            timer.cancel()
        self._alive()

    def _alive(self) -> None:
        if self.turns.in_turn and not self._undecided and not self._ending.done():
            self._watchdog.feed()

    def _set_stalled(self, seconds: float | None) -> None:
        self._guarded(lambda: self.turns.set_stalled(seconds))

    def _note_log(self, home: str | None, mark: str | None) -> None:
        if task := self._core.store.task(self._task):
            task.log_home, task.mark = home, mark
            self._core.store.update(task)

    def _refuse(self, cause: str) -> None:
        if self.vetting and not self.turns.over and self._core.tasks.withdraw(self._task):
            self.refusal = cause
            self.stop()
        else:
            self._fail(cause)

    def _guarded(self, action: Callable[[], object]) -> None:
        try:
            action()
        except Exception as error:
            self._fail(faults.explain(error))

    def _fail(self, cause: str) -> None:
        self._fault = self._fault or cause
        self._end()
        try:
            self.turns.fail(self._fault)
        except Exception as error:
            why = faults.explain(error)
            self._unsaved = why if why == self._fault else f"{self._fault}; {why}"
            log.error("task %s failed (%s): %s", self._task, cause, why)

    def _end(self) -> None:
        self._watchdog.cancel()
        for timer in self._undecided.values():
            timer.cancel()
        if not self._ending.done():
            self._ending.set_result(None)
