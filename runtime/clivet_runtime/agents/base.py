"""What the drivers do alike, around each CLI's own requests."""

import asyncio
import contextlib
import time
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Coroutine, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from clivet_runtime import clis, sessions
from clivet_runtime.agents import checkout, git_guard, prompts, read_only
from clivet_runtime.agents.flags import Flags
from clivet_runtime.agents.turns import Turns
from clivet_runtime.clis.attachments import PDF, TEXT, Attachment
from clivet_runtime.clis.driver import Catalogue, Driver, Launch, UnknownModel
from clivet_runtime.clis.signals import Activity, Notice, Signal
from clivet_runtime.clis.transport import AgentError, Channel, Closed, Envelope, Message
from clivet_runtime.errors import UsageError
from clivet_runtime.paths import user_home

WAKE_SECS = 3.0
"""How long a CLI gets to open a turn that it seemed about to. It normally takes milliseconds."""

MCP_SECS = 10
"""How long the first turn waits for MCP servers. A task may have no second turn to use them in."""

_ACTIVITY_SECS = 1.0


def check_choice(catalogue: Catalogue, model: str | None, effort: str | None) -> None:
    """Refuse what is not on offer, which a CLI would pass on or replace without a word."""
    name = model or catalogue.default_model
    found = next((m for m in catalogue.models if name in (m.id, *m.aliases)), None)
    if model and not found:
        problem = f"unknown model {model!r}"
    elif effort and found and effort not in found.efforts:
        problem = f"{found.id} has no effort {effort!r}"
    else:
        return
    offered = "; ".join(
        " or ".join((m.id, *m.aliases)) + (f" ({', '.join(m.efforts)})" if m.efforts else "")
        for m in catalogue.models
        if not m.hidden
    )
    raise UnknownModel(f"{problem}; the models and their efforts are: {offered or 'none'}")


def by_provider(catalogue: Catalogue) -> Catalogue:
    """For ids such as `PROVIDER/MODEL`: a model that one provider alone offers goes by its name."""
    bare = {model.id: model.id.partition("/")[2] for model in catalogue.models}
    uses = Counter([*bare, *bare.values()])
    short = {id: name for id, name in bare.items() if name and uses[name] == 1}
    models = (
        replace(m, id=short[m.id], aliases=(m.id,)) if m.id in short else m
        for m in catalogue.models
    )
    default = catalogue.default_model
    return Catalogue(tuple(models), short.get(default or "", default), catalogue.default_effort)


class BaseDriver(Driver):
    name: ClassVar[str]
    envelope: ClassVar[Envelope]
    project_files: ClassVar[Sequence[str]]
    """What the CLI goes without in a checkout that the user has not trusted."""
    flags: ClassVar[Flags]
    takes_pdf: ClassVar[bool] = False
    channel: Channel

    def __init__(self, launch: Launch, emit: Callable[[Signal], None]) -> None:
        super().__init__(launch, emit)
        self.turns = Turns(emit, read_only=launch.tier == "read")
        self.git = self._git_guard(launch)
        self.stopping = False
        self._has_input = False
        self._next_activity = 0.0
        self._wake_timer: asyncio.TimerHandle | None = None
        self._errands: set[asyncio.Task[None]] = set()

    @classmethod
    def check(cls, launch: Launch, attachments: Sequence[Attachment] = ()) -> None:
        cls.flags.check(launch.flags, launch.tier)
        for file in attachments:
            if file.media_type == PDF and not cls.takes_pdf:
                raise UsageError(
                    f"cannot attach {file.name}: this CLI takes no PDF; attach its text, or its "
                    "pages as images"
                )
        prompts.with_documents("", (file for file in attachments if file.media_type == TEXT))

    @staticmethod
    @abstractmethod
    def is_trusted(cwd: Path, env: Mapping[str, str]) -> bool:
        """Whether the user has told the CLI to trust the folder."""

    @classmethod
    def untrusted_files(cls, launch: Launch) -> list[str]:
        found = checkout.settings_in(launch.cwd, launch.env, cls.project_files)
        return [] if not found or cls.is_trusted(launch.cwd, launch.env) else found

    @classmethod
    def left_out(cls, launch: Launch) -> str | None:
        names = cls.untrusted_files(launch)
        if launch.tier == "work" and (disarmed := cls._git_guard(launch).disarmed):
            # The keys are a stranger's text, so only their sections are named.
            sections = sorted({key.partition(".")[0] for key in disarmed})
            names.append(f"the programs in its git settings ({', '.join(sections)})")
        if not names:
            return None
        return (
            f"The folder is not trusted, so the task goes without {', '.join(names)}. To trust it, "
            f"start `{cls.name}` there yourself and say yes when it asks."
        )

    @classmethod
    def _git_guard(cls, launch: Launch) -> git_guard.Guard:
        if launch.tier == "read":
            return git_guard.for_reading(launch.cwd, launch.env)
        if launch.tier == "full" or cls.is_trusted(launch.cwd, launch.env):
            return git_guard.Guard()
        return git_guard.for_untrusted(launch.cwd, launch.env)

    def environment(self) -> dict[str, str]:
        return {**self.launch.env, **self.git.variables}

    def confined(self, argv: Sequence[str]) -> list[str]:
        launch = self.launch
        if launch.tier != "read":
            return list(argv)
        project = [launch.cwd, *self.git.folders]
        return read_only.wrap(argv, launch.env, project, self.own_paths(), self.needs_mounts())

    def needs_mounts(self) -> bool:
        """Whether the tier would not hold without the read-only mounts."""
        return False

    def own_paths(self) -> list[Path]:
        """What the CLI must be able to write in every tier."""
        env, files = self.launch.env, clis.get(self.name).sandbox
        home = sessions.home(self.name, env).path
        with contextlib.suppress(OSError):
            home.mkdir(0o700, parents=True, exist_ok=True)
        return [home, *(Path(user_home(env), name) for name in (files.beside if files else ()))]

    @property
    def forking(self) -> bool:
        return bool(self.launch.fork and not self.launch.session)

    @property
    def instructions(self) -> str:
        """The schema is among them, as no CLI holds every model and every turn to it."""
        schema = self.launch.schema
        parts = self.launch.instructions, schema is not None and prompts.asking_for(schema)
        return "\n\n".join(part for part in parts if part)

    @abstractmethod
    def receive(self, message: Message) -> None:
        """Handle one message that is not a reply."""

    @abstractmethod
    async def deliver(self, message: str, text: str, media: Sequence[Attachment] = ()) -> bool:
        """`submit`, for text that is safe to send and the attachments that are not text."""

    @abstractmethod
    async def halt(self) -> None:
        """`stop`, for a CLI that has been given input."""

    def listen(self, channel: Channel) -> None:
        self.channel = channel
        channel.listen(self.envelope, self._receive)

    async def submit(self, message: str, text: str, attachments: Sequence[Attachment] = ()) -> bool:
        if self.stopping:
            raise AgentError("the agent is being stopped and takes no more input")
        text = prompts.with_documents(text, (a for a in attachments if a.media_type == TEXT))
        if self.forking and self.instructions and not self._has_input:
            text = prompts.for_fork(self.instructions, text)
        media = [file for file in attachments if file.media_type != TEXT]
        self._has_input = True
        self.turns.expect("submit")
        try:
            return await self.deliver(message, prompts.as_text(text), media)
        finally:
            self.turns.due.discard("submit")
            self.settle()

    def decide(self, request: str, allow: bool, reason: str = "") -> None:
        self.turns.decide(request, allow, reason)

    async def stop(self) -> None:
        self.stopping = True
        try:
            if self._has_input:
                with contextlib.suppress(Closed):
                    await self.halt()
        finally:
            for pending in (*self._errands, self._wake_timer):
                if pending:
                    pending.cancel()

    def active(self) -> None:
        """Report a sign of life. A stream of them is thinned out."""
        if (now := time.monotonic()) >= self._next_activity:
            self._next_activity = now + _ACTIVITY_SECS
            self.emit(Activity())

    def errand(self, work: Coroutine[Any, Any, None]) -> None:
        """Run requests that a message calls for, without holding up the messages after it."""

        def finish(task: asyncio.Task[None]) -> None:
            self._errands.discard(task)
            error = None if task.cancelled() else task.exception()
            if error and not isinstance(error, Closed):
                self.emit(Notice(str(error)))
            self.settle()

        task = asyncio.create_task(work)
        task.add_done_callback(finish)
        self._errands.add(task)

    def settle(self) -> None:
        if self.stopping:
            return
        awaited = self.turns.may_wake and not self.turns.running
        if awaited and not self._wake_timer:
            self._wake_timer = asyncio.get_running_loop().call_later(WAKE_SECS, self.give_up)
        elif self._wake_timer and not awaited:
            self._wake_timer.cancel()
            self._wake_timer = None
        self.turns.settle()

    def give_up(self) -> None:
        """The turn that seemed due has not come."""
        self.turns.may_wake = False
        self.settle()

    def _receive(self, message: Message) -> None:
        try:
            self.receive(message)
        except (LookupError, TypeError, AttributeError) as error:
            raise AgentError(
                f"the CLI sent a message in a form that dispatch cannot read ({error!r}): "
                f"{str(message)[:300]}"
            ) from error
        self.settle()
