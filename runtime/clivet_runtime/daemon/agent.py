"""One CLI process with its driver: how it is started, why it died, and how it is ended."""

import asyncio
import contextlib
import logging
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
lazy import random
lazy import sysconfig

from clivet_runtime import config, identity
from clivet_runtime.agents import drivers
from clivet_runtime.agents.process import CliProcess
from clivet_runtime.clis import driver
from clivet_runtime.clis.signals import Signal
from clivet_runtime.clis.transport import AgentError, Closed
from clivet_runtime.daemon import wording
from clivet_runtime.daemon.folders import Folders
from clivet_runtime.daemon.records import Setup, Task
from clivet_runtime.errors import DispatchError
from clivet_runtime.paths import HOME_VARIABLE
from clivet_runtime.system import processes
from clivet_runtime.system.paths import find_program

log = logging.getLogger(__name__)

_MODELS_SECS = 20
_INTERRUPT_SECS = 5
_EXIT_SECS = 1
_DISPATCH = "from clivet_runtime.commands import main; raise SystemExit(main())"  # Quicker than -m.
_COLLISION_PAUSES_SECS = (0.2, 0.4, 0.8, 1.6, 3.2)


class Agent(CliProcess):
    def __init__(
        self, name: str, speaker: driver.Driver, tree: processes.Tree, trace: logging.Handler | None
    ) -> None:
        self.name = name
        self.driver = speaker
        self._trace = trace
        super().__init__(tree, self._write_trace if trace else None)

    async def explain(self, error: AgentError) -> str:
        """The error, or for a CLI that has gone, its exit code and the end of its stderr."""
        if not isinstance(error, Closed):
            return f"{self.name}: {error}"
        await asyncio.wait([self.ended], timeout=_EXIT_SECS)
        code = await self.stop()
        said = self.stderr
        how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        return f"{self.name} {how} before it had finished{f': {said}' if said else ''}"

    async def collided(self, error: AgentError) -> bool:
        """Whether a handshake failed only because another copy of the CLI was starting too."""
        sign = self.driver.collision
        return sign is not None and isinstance(error, Closed) and sign in await self.explain(error)

    async def close(self) -> None:
        """Let the CLI interrupt itself and write its log, then end all that it started."""
        patience = None
        try:
            await asyncio.wait_for(self.driver.stop(), _INTERRUPT_SECS)
            patience = self.driver.exit_secs
        except Exception as error:
            log.warning("%s did not stop by itself: %r", self.name, error)
        try:
            await self.stop(program_grace=patience)
            # Its last lines may say that a message was read.
            with contextlib.suppress(Exception):
                await asyncio.wait_for(self.channel.closed(), _EXIT_SECS)
        finally:
            if self._trace:
                self._trace.close()

    def _write_trace(self, line: str) -> None:
        if self._trace:
            self._trace.handle(logging.makeLogRecord({"msg": line}))


class Launcher:
    """`env` is always a caller's environment, never the daemon's."""

    def __init__(
        self, folders: Folders, settings: config.Config, reserve: processes.Reserve, trace: bool
    ) -> None:
        self.folders = folders
        self._settings = settings
        self._reserve = reserve
        self._trace = trace

    def executable(self, agent: str, env: Mapping[str, str]) -> str:
        return config.find_executable(agent, self._settings, env)

    def launch(self, task: Task, setup: Setup, env: Mapping[str, str]) -> driver.Launch:
        check_directory(task.cwd)
        return driver.Launch(
            self.executable(task.agent, env),
            Path(task.cwd),
            {**self._inherited(env), identity.TASK_VARIABLE: task.id},
            tier=task.tier,
            session=task.session,
            model=task.asked_model,
            effort=task.asked_effort,
            instructions="\n\n".join(
                filter(None, [wording.instructions(task), setup.instructions])
            ),
            mcp_command=[sys.executable, "-P", "-c", _DISPATCH, "mcp"],
            schema=setup.schema,
            flags=setup.flags,
            fork=setup.fork,
        )

    async def start(
        self, task: Task, setup: Setup, env: Mapping[str, str], emit: Callable[[Signal], None]
    ) -> Agent:
        launch = self.launch(task, setup, env)
        speaker = await asyncio.to_thread(drivers.create, task.agent, launch, emit)
        argv = speaker.command()
        if task.sandbox:
            argv = await asyncio.to_thread(
                self.folders.sandbox(task.id).prepare,
                task.agent,
                argv,
                cwd=launch.cwd,
                env=speaker.environment(),
                hide=[self.folders.home],
                readable=[self.folders.home / "run"],
            )
        else:
            argv = speaker.confined(argv)
        trace = self.folders.open_protocol_log(task.id) if self._trace else None
        return await self._start(task.agent, speaker, argv, trace)

    async def catalogue(self, name: str, cwd: str, env: Mapping[str, str]) -> driver.Catalogue:
        check_directory(cwd)
        launch = driver.Launch(
            self.executable(name, env),
            Path(cwd),
            self._inherited(env),
            tier="read",  # Or merely asking would run the hooks of a checkout that nobody trusts.
            model=self._settings.agent(name).model,
        )
        pauses = collision_pauses()
        while True:
            speaker = await asyncio.to_thread(drivers.create, name, launch, lambda _: None)
            agent = await self._start(name, speaker, speaker.command(), None)
            try:
                return await asyncio.wait_for(speaker.models(agent.channel), _MODELS_SECS)
            except TimeoutError:
                raise DispatchError(f"{name} did not list its models in {_MODELS_SECS} s") from None
            except AgentError as error:
                if not (pauses and await agent.collided(error)):
                    raise DispatchError(await agent.explain(error)) from None
            finally:
                await agent.close()
            await asyncio.sleep(pauses.pop(0))

    async def _start(
        self, name: str, speaker: driver.Driver, argv: list[str], trace: logging.Handler | None
    ) -> Agent:
        cwd, env = speaker.launch.cwd, speaker.environment()
        try:
            tree = await processes.start(
                argv, cwd, env, records=self.folders.trees, reserve=self._reserve
            )
        except OSError as error:
            raise DispatchError(f"cannot start {name}: {error}") from None
        return Agent(name, speaker, tree, trace)

    def _inherited(self, env: Mapping[str, str]) -> dict[str, str]:
        inherited = {**identity.without_identity(env), HOME_VARIABLE: str(self.folders.home)}
        if not find_program("dispatch", env):
            # Last, so that the agent's `python` is still the caller's.
            inherited["PATH"] = os.pathsep.join([env.get("PATH") or os.defpath, _scripts()])
        return inherited


def collision_pauses() -> list[float]:
    """The wait before each new start. It varies, or those that collided would do so again."""
    return [pause * random.uniform(0.5, 1) for pause in _COLLISION_PAUSES_SECS]


def check_directory(cwd: str) -> None:
    if not os.path.isdir(cwd):
        raise DispatchError(f"{cwd} is not a directory; create it, or spawn with another --cwd")


def _scripts() -> str:
    """The folder that `dispatch` was installed to."""
    user = sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user"))
    folders = os.pathsep.join([sysconfig.get_path("scripts"), user])
    return os.path.dirname(find_program("dispatch", {"PATH": folders}) or sys.executable)
