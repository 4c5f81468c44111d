"""The tasks' processes, and the environments that they start with."""

import asyncio
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence

from clivet_runtime import replies
from clivet_runtime.agents.read_only import shares_view
from clivet_runtime.config import Config
from clivet_runtime.daemon import cleanup, native, views
from clivet_runtime.daemon.agent import Launcher
from clivet_runtime.daemon.changes import Changes
from clivet_runtime.daemon.core import Core
from clivet_runtime.daemon.ledger import Ledger
from clivet_runtime.daemon.records import Task
from clivet_runtime.daemon.run import Run, Surroundings
from clivet_runtime.errors import DispatchError
from clivet_runtime.system.ancestry import ancestors

_CLEANED_AT_ONCE = 100


class Supervisor:
    """A task has at most one process: a new run first waits for the last one to end."""

    def __init__(
        self,
        ledger: Ledger,
        launcher: Launcher,
        changes: Changes,
        settings: Config,
        ended: Callable[[], None],
    ) -> None:
        self.core = Core(ledger, self, settings.concurrency)
        self.runs: dict[str, Run] = {}  # Each task's latest.
        self._living: dict[Run, str] = {}  # Also those that are ending while the next one waits.
        self._environments: dict[str, Mapping[str, str]] = {}  # They hold keys: never stored.
        self._around = Surroundings(self.core, launcher, changes, settings, self._environments)
        self._folders = launcher.folders
        self._ended = ended

    def wake(self, task: str) -> None:
        last = self.runs.get(task)
        if last and not last.turns.over:
            last.wake()
            return
        run = self.runs[task] = Run(self._around, task, last)
        self._living[run] = task
        run.life.add_done_callback(lambda _: self._retire(task, run))

    def stop(self, task: str) -> None:
        if run := self.runs.get(task):
            run.stop()

    def alive(self, task: str) -> bool:
        return task in self.runs

    def decide(self, task: str, request: str, allow: bool, reason: str) -> None:
        if run := self.runs.get(task):
            run.decide(request, allow, reason)

    def status(self, task: Task) -> replies.Status:
        run = self.runs.get(task.id)
        status = views.status(self.core.store, task)
        status["process"] = run is not None
        if run and run.unsaved:
            status["state"], status["error"] = "failed", run.unsaved
            status["working"] = status["process"] = False
        elif run and run.agent and not run.turns.over:
            status["running_tools"] = list(run.turns.tools.values())
            status["stderr"] = run.agent.stderr
        return status

    def raise_unsaved(self, tasks: Iterable[Task]) -> None:
        """Tell of a failure that cannot become mail, because nothing can be saved."""
        for task in tasks:
            if (run := self.runs.get(task.id)) and run.unsaved:
                raise DispatchError(f"{task.label} has failed and stopped: {run.unsaved}")

    def environment(self, task: str, offered: Mapping[str, str] | None) -> Mapping[str, str]:
        """What the task would start with. A sandboxed client has none to offer."""
        if (env := self._environments.get(task, offered)) is None:
            raise DispatchError(
                f"task {task} has no environment since the daemon restarted, and that of a "
                "sandboxed command is never used; run this outside the sandbox"
            )
        return env

    def adopt(self, task: str, env: Mapping[str, str]) -> None:
        """Call it with the input that wakes the task, before the loop gets to start its run."""
        if env is not self._environments.get(task):
            # One caller's tasks have nearly the same environment, so they share its strings.
            self._environments[task] = {sys.intern(k): sys.intern(v) for k, v in env.items()}

    async def reclaim(self, task: Task) -> None:
        """Before a resume: detach the task if someone else has taken its session."""
        if task.id in self.runs or task.detached or not task.session:
            return
        cause = await asyncio.to_thread(native.takeover, task)
        now = self.core.ledger.task(task.id)
        # Another caller may have resumed it meanwhile, and then the other writer is our own.
        if cause and task.id not in self.runs and now.updated == task.updated:
            self.core.tasks.hand_over(now, cause)
            raise DispatchError(f"{task.label} is now detached, as {cause}; spawn a new task")

    async def released(self, tasks: Iterable[str], timeout: float) -> bool:
        """Wait for the processes that are being ended. Raises if one cannot be."""
        runs = [run for id in tasks if (run := self.runs.get(id)) and run.turns.over]
        if runs:
            await asyncio.wait([run.life for run in runs], timeout=timeout)
        for run in runs:
            if run.unkillable:
                raise DispatchError(f"the task is stopped, but {run.unkillable}")
        return all(run.life.done() for run in runs)

    def confining(self, pid: int) -> str | None:
        """The task whose file sandbox holds this process."""
        above = {ancestor.pid for ancestor in ancestors(pid)}
        for run, id in self._living.items():
            if run.agent and run.agent.pid in above and self.core.ledger.task(id).sandbox:
                return id
        return None

    def reading(self, pid: int) -> str | None:
        """The `read` task whose read-only mounts are all that confines this process."""
        for run, id in self._living.items():
            if run.agent and shares_view(pid, run.agent.pid):
                task = self.core.ledger.task(id)
                return id if task.tier == "read" and not task.sandbox else None
        return None

    async def clean(self, days: float, named: Sequence[str] = ()) -> list[str]:
        """Delete old tasks a few at a time, so that other clients are served in between."""
        ledger, deleted = self.core.ledger, []
        old = cleanup.candidates(ledger, days, named)
        for start in range(0, len(old), _CLEANED_AT_ONCE):
            some = old[start : start + _CLEANED_AT_ONCE]
            landed = await asyncio.to_thread(self._folders.without_unlanded_changes, some)
            gone = cleanup.delete(ledger, self, landed)
            for id in gone:
                self._environments.pop(id, None)
            await asyncio.to_thread(self._folders.remove, gone)
            deleted += gone
        if not named:
            ledger.store.forget(ledger.clock() - days * cleanup.DAY_SECS)
        return deleted

    async def close(self) -> None:
        for run in self.runs.values():
            run.stop()
        if self.runs:
            await asyncio.wait([run.life for run in self.runs.values()])

    def _retire(self, task: str, run: Run) -> None:
        del self._living[run]
        if self.runs.get(task) is run:
            del self.runs[task]
        if run.refusal:
            del self._environments[task]
        self._around.changes.notify([task])
        self._ended()
