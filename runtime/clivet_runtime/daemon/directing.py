"""The commands that steer and stop tasks. Each public method is one request."""

from collections.abc import Mapping
from dataclasses import replace
lazy import shlex

from clivet_runtime import replies
from clivet_runtime.agents import drivers
from clivet_runtime.config import Config
from clivet_runtime.daemon import rules
from clivet_runtime.daemon.agent import Launcher, check_directory
from clivet_runtime.daemon.changes import Changes
from clivet_runtime.daemon.ledger import Ledger
from clivet_runtime.daemon.records import Task
from clivet_runtime.daemon.supervisor import Supervisor
from clivet_runtime.daemon.wire import Call
from clivet_runtime.errors import DispatchError
from clivet_runtime.hosts.notifiers import Notifiers
from clivet_runtime.text import one_line

STOP_SECS = 10
_JOIN_SECS = 2


class Directing:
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

    async def send(
        self,
        call: Call,
        task: str,
        text: str,
        tier: str | None = None,
        accept_within: float | None = None,
        max_tokens: int | None = None,
    ) -> replies.Sent:
        rules.check_text(text)
        rules.check_limits(None, max_tokens)
        level, files = rules.tier(tier) if tier else None, call.link.files
        target = self._core.tasks.controlled(call.caller, task)
        if level:
            unconfined(call, "send --tier")
            await self._supervisor.released([target.id], STOP_SECS)
        was = await self._prepare(call, target.id)
        if level or files:
            env = self._supervisor.environment(target.id, call.env)
            launch = self._launcher.launch(target, self._core.store.setup(target.id), env)
            drivers.kind(target.agent).check(replace(launch, tier=level or target.tier), files)
        target, number = self._core.tasks.send(
            call.caller, target.id, text, level, max_tokens, files
        )
        return await self._sent(call, target, number, was, accept_within)

    async def reply(self, call: Call, question: str, text: str) -> replies.Sent:
        rules.check_text(text)
        _, task = self._core.conversation.answerable(call.caller, question)
        was = await self._prepare(call, task.id)
        task, number = self._core.conversation.reply(call.caller, question, text)
        return await self._sent(call, task, number, was)

    async def cancel(self, call: Call, task: str) -> replies.Cancelled:
        tree, stopped = self._core.tasks.cancel(call.caller, task)
        done = await self._supervisor.released([each.id for each in tree], STOP_SECS)
        return {"id": tree[0].id, "stopped": [each.id for each in stopped], "done": done}

    async def detach(self, call: Call, task: str) -> replies.Detached:
        target = self._core.tasks.controlled(call.caller, task)
        if target.sandbox:
            raise DispatchError(
                f"the session of {target.label} exists only in its sandbox; `dispatch land` it"
            )
        if not drivers.kind(target.agent).resume_arguments:
            raise DispatchError(f"dispatch knows no command that opens a session of {target.agent}")
        await self._supervisor.released([target.id], STOP_SECS)
        target = self._core.tasks.detach(call.caller, target.id)
        resume = [*drivers.kind(target.agent).resume_arguments, str(target.session)]
        return {"id": target.id, "cwd": target.cwd, "command": shlex.join([target.agent, *resume])}

    async def control(self, call: Call, task: str) -> replies.Status:
        target = self._core.tasks.controlled(call.caller, task)
        await self._supervisor.released([target.id], STOP_SECS)
        return self._supervisor.status(self._core.ledger.task(target.id))

    async def ask(self, call: Call, text: str) -> replies.Asked:
        return self._core.conversation.ask(call.caller, text)

    async def answers(self, call: Call) -> list[replies.Question]:
        return self._core.conversation.answers(call.caller)

    async def tell(self, call: Call, task: str, text: str) -> replies.Told:
        return self._core.conversation.tell(call.caller, task, text)

    async def decide(
        self, call: Call, request: str, allow: bool, reason: str | None = None
    ) -> replies.Decided:
        # A request that came by push is approved before the push is known to have arrived.
        await self._notifiers.settle(str(call.caller))
        return self._core.approvals.decide(call.caller, request, allow, reason)

    async def models(self, call: Call, agent: str, cwd: str) -> list[replies.Model]:
        catalogue = await self._launcher.catalogue(agent, cwd, unconfined(call, "models"))
        default = self._settings.agent(agent).model or catalogue.default_model
        offers: list[replies.Model] = []
        for model in catalogue.models:
            chosen = default in (model.id, *model.aliases)
            if model.hidden and not chosen:
                continue
            offers.append(
                {
                    "id": model.id,
                    "aliases": list(model.aliases),
                    "efforts": list(model.efforts),
                    "default_effort": (chosen and catalogue.default_effort) or model.default_effort,
                    "default": chosen,
                }
            )
        return offers

    async def gc(self, call: Call, days: int = 0, tasks: list[str] = []) -> list[str]:  # noqa: B006
        outside_tasks(call, "gc")
        named = [self._core.ledger.find(call.caller, word).id for word in tasks]
        await self._supervisor.released(list(self._supervisor.runs), STOP_SECS)
        return await self._supervisor.clean(days, named)

    async def _prepare(self, call: Call, id: str) -> replies.State:
        """Get ready to give a task input, which must follow at once. Returns the task's state."""
        await self._supervisor.reclaim(self._core.ledger.task(id))
        task = self._core.ledger.task(id)
        if task.state == "failed" and task.owner == str(call.caller) and call.env is not None:
            # The owner may have mended a key or a path since.
            self._supervisor.adopt(id, call.env)
        env = self._supervisor.environment(id, call.env)
        if not (task.working or task.detached):
            check_directory(task.cwd)
            self._launcher.executable(task.agent, env)
        return task.state

    async def _sent(
        self, call: Call, task: Task, number: int, was: replies.State, within: float | None = None
    ) -> replies.Sent:
        self._supervisor.adopt(task.id, self._supervisor.environment(task.id, call.env))
        run = self._supervisor.runs[task.id]
        # A running turn can end at any moment, so only the CLI can say that the text joined it.
        patience = (_JOIN_SECS if was == "running" else 0) if within is None else within
        await self._changes.until(
            [task.id], lambda: run.answered >= number or run.life.done(), patience, call.link.heard
        )
        if refusal := run.turns.refusals.get(number):
            raise DispatchError(f"the message was refused by {one_line(refusal, 400)}")
        accepted = run.answered >= number
        if within is not None and not accepted and self._core.store.input_text(number):
            cause = self._core.ledger.task(task.id).error or f"not within {within:g} s"
            raise DispatchError(f"the message is saved, but {task.agent} has not taken it: {cause}")
        joined = was == "queued" or (run.joined if accepted else was == "running")
        delivery = await how_delivered(call, task, self._core.ledger, self._notifiers)
        sent = replies.Sent(id=task.id, joined=joined, tier=task.tier, delivery=delivery)
        if was == "running" and not drivers.kind(task.agent).steers:
            sent["joined"], sent["queued"] = False, True
        return sent


async def how_delivered(call: Call, task: Task, ledger: Ledger, notifiers: Notifiers) -> str:
    caller = call.caller
    if task.owner != str(caller):
        return f"Its results go to {task.owner}; `dispatch result {task.id}` shows them."
    host = caller.host or (caller.task and ledger.task(caller.task).agent)
    return await notifiers.receipt(str(caller), host, call.env or {})


def unconfined(call: Call, command: str) -> Mapping[str, str]:
    """The caller's environment. What the daemon starts would be outside a caller's sandbox."""
    if call.env is None:
        raise DispatchError(
            f"`{command}` is refused inside a sandbox; run the command outside it, with approval "
            "if your CLI asks for that"
        )
    return call.env


def outside_tasks(call: Call, command: str) -> None:
    if call.caller.task:
        raise DispatchError(f"a task may not run `{command}`; ask your parent with `dispatch ask`")
    unconfined(call, command)
