"""The commands that start a task. Each public method is one request."""

import asyncio
from collections.abc import Mapping
from typing import Any

from clivet_runtime import replies
from clivet_runtime.agents import drivers
from clivet_runtime.clis.driver import Launch
from clivet_runtime.config import Config
from clivet_runtime.daemon import native, rules, structured
from clivet_runtime.daemon.agent import Launcher
from clivet_runtime.daemon.attending import Attendant
from clivet_runtime.daemon.changes import Changes
from clivet_runtime.daemon.directing import STOP_SECS, how_delivered, unconfined
from clivet_runtime.daemon.records import Setup, Task
from clivet_runtime.daemon.supervisor import Supervisor
from clivet_runtime.daemon.tasks import Order
from clivet_runtime.daemon.wire import Call, check_arguments
from clivet_runtime.errors import DispatchError, UsageError
from clivet_runtime.hosts.notifiers import Notifiers
lazy from clivet_runtime.sandbox import unavailable

_VET_SECS = 10
_MAX_SETUP_BYTES = 100_000  # A CLI may take it as an argument, and Linux allows one 128 KiB.


class Starting:
    def __init__(
        self,
        supervisor: Supervisor,
        launcher: Launcher,
        changes: Changes,
        notifiers: Notifiers,
        settings: Config,
    ) -> None:
        self._supervisor = supervisor
        self._core = supervisor.core
        self._launcher = launcher
        self._changes = changes
        self._notifiers = notifiers
        self._settings = settings

    async def spawn(self, call: Call, **options: Any) -> replies.Spawned:
        task, launch = await self._start(call, "spawn", options)
        if options.get("model") or options.get("effort"):
            await self._vet(task)
        return {
            "id": task.id,
            "name": task.name,
            "agent": task.agent,
            "tier": task.tier,
            "cwd": task.cwd,
            "delivery": await how_delivered(call, task, self._core.ledger, self._notifiers),
            "limits": drivers.kind(task.agent).limits.get(task.tier) or None,
            "left_out": await _left_out(task, launch),
        }

    async def run(
        self,
        call: Call,
        approves: bool = False,
        answers: bool = False,
        progress: bool = False,
        **options: Any,
    ) -> None:
        """The three flags say what the client wants to be sent while the task works."""
        task, launch = await self._start(call, "run", options)
        with Attendant(self._supervisor, call, task, approves, answers, progress) as attendant:
            if options.get("model") or options.get("effort"):
                await self._vet(task)
            attendant.notices += filter(None, [await _left_out(task, launch)])
            await attendant.attend(self._changes)

    async def _start(
        self, call: Call, command: str, options: Mapping[str, Any]
    ) -> tuple[Task, Launch]:
        """All that can be refused is refused here."""
        check_arguments(self._order, options)
        env = unconfined(call, command)
        order = await self._order(call, **options)
        draft = Task("", order.agent, "", order.tier, order.cwd, 0, 0)
        draft.asked_model, draft.asked_effort = order.model, order.effort
        kind, launch = drivers.kind(order.agent), self._launcher.launch(draft, order.setup, env)
        kind.check(launch, order.files)
        task = self._core.tasks.spawn(call.caller, order)
        self._supervisor.adopt(task.id, env)
        return task, launch

    async def _order(
        self,
        call: Call,
        agent: str,
        text: str,
        cwd: str,
        tier: str | None = None,
        model: str | None = None,
        effort: str | None = None,
        name: str | None = None,
        timeout: float | None = None,
        sandbox: bool = False,
        max_tokens: int | None = None,
        instructions: str | None = None,
        schema: str | None = None,
        flags: list[str] = [],  # noqa: B006
        fork: str | None = None,
    ) -> Order:
        env = unconfined(call, "spawn")
        drivers.kind(agent)
        level = rules.tier(tier or "work")
        rules.check_limits(timeout, max_tokens)
        if sandbox and (reason := unavailable(env)):
            raise DispatchError(reason)
        if sandbox and fork:
            raise UsageError("a sandboxed task sees no other session, so it cannot --fork one")
        for what, value in (("schema", schema), ("instructions", instructions)):
            if value and ("\0" in value or len(value.encode()) > _MAX_SETUP_BYTES):
                raise UsageError(f"the {what} must be text of at most {_MAX_SETUP_BYTES:,} bytes")
        if name:
            await self._check_landed(call, name)
        session = await self._session(call, agent, fork, env) if fork else None
        shape = None if schema is None else await asyncio.to_thread(structured.read_schema, schema)
        setup = Setup(instructions, shape, flags, session)
        model = model or self._settings.agent(agent).model
        limits = timeout, sandbox, max_tokens
        return Order(agent, text, level, cwd, name, model, effort, *limits, setup, call.link.files)

    async def _check_landed(self, call: Call, name: str) -> None:
        """Work that waits to be landed keeps its name, or `land NAME` would take other work."""
        holder = self._core.store.named(str(call.caller), name)
        if holder and holder.sandbox and not holder.working:
            landed = self._launcher.folders.without_unlanded_changes
            if not await asyncio.to_thread(landed, [holder]):
                raise rules.name_taken(holder, "has changes; land or discard them")

    async def _session(self, call: Call, agent: str, word: str, env: Mapping[str, str]) -> str:
        """The id of the session that a task's id or name, or a session's, stands for."""
        task = self._core.store.named(str(call.caller), word) or self._core.store.task(word)
        if task is None:
            return await asyncio.to_thread(native.resolve, agent, word, env)
        if task.agent != agent:
            raise UsageError(
                f"{task.label} is a session of {task.agent}, so {agent} cannot fork it"
            )
        if task.sandbox:
            raise UsageError(f"the session of {task.label} exists only in its sandbox")
        if not (task.session and task.heard):
            raise DispatchError(f"{task.label} has no session to fork yet")
        return task.session

    async def _vet(self, task: Task) -> None:
        """Only the CLI knows its models, so wait for its handshake. A bad one leaves no task."""
        run = self._supervisor.runs[task.id]
        run.vetting = True
        await self._changes.until([task.id], lambda: run.opened or run.turns.over, _VET_SECS)
        run.vetting = False
        if run.refusal:
            await self._supervisor.released([task.id], STOP_SECS)
            self._launcher.folders.remove([task.id])
            raise UsageError(run.refusal)


async def _left_out(task: Task, launch: Launch) -> str | None:
    """It may run git, so the CLI starts meanwhile."""
    return await asyncio.to_thread(drivers.kind(task.agent).left_out, launch)
