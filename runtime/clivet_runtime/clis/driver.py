"""The one interface behind which each CLI's protocol hides.

A driver does not start its CLI. Its owner does, in this order (`create` blocks on the disk)::

    drivers.kind("codex").check(launch, attachments)
    driver = drivers.create("codex", launch, on_signal)
    process = start(driver.confined(driver.command()), launch.cwd, driver.environment())
    channel = Channel(process.stdout, process.stdin)
    await driver.open(channel)
    await driver.submit(message_id, text)   # any number of times, one at a time
    ...                                     # signals arrive, until `Idle`
    await driver.stop()                     # busy or idle; then end the process

The owner sets every time limit, and learns of a crash from `channel.closed()`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, get_args

from clivet_runtime import replies
from clivet_runtime.clis.attachments import Attachment
from clivet_runtime.clis.signals import Signal
from clivet_runtime.clis.transport import AgentError, Channel
from clivet_runtime.errors import UsageError

Tier = replies.Tier
TIERS: tuple[Tier, ...] = get_args(Tier)


class UnknownModel(AgentError):
    """The CLI does not offer the model or the effort. The message lists what it does offer."""


@dataclass(frozen=True, slots=True)
class Launch:
    """One start of a CLI. A CLI forgets its options, so pass them again to resume a `session`."""

    executable: str
    cwd: Path
    env: Mapping[str, str]
    tier: Tier = "work"
    session: str | None = None
    model: str | None = None
    effort: str | None = None
    instructions: str = ""
    """Added to the system prompt."""
    mcp_command: Sequence[str] = ()
    """Serves `ask`, `tell` and `answers` to a CLI whose sandbox can block the daemon's socket."""
    schema: Mapping[str, Any] | None = None
    """A JSON Schema for each turn's answer. The CLI is asked to keep to it, but may not."""
    flags: Sequence[str] = ()
    """The user's own arguments for the CLI."""
    fork: str | None = None
    """With no `session`: start from a copy of this session, which stays as it was."""


@dataclass(frozen=True, slots=True)
class Model:
    id: str
    aliases: tuple[str, ...] = ()
    efforts: tuple[str, ...] = ()
    default_effort: str | None = None
    hidden: bool = False
    """Usable by name, but left out of lists."""


@dataclass(frozen=True, slots=True)
class Catalogue:
    """A CLI's models, and the model and effort of a task that asks for neither."""

    models: tuple[Model, ...]
    default_model: str | None
    default_effort: str | None


class Driver(ABC):
    """Speaks one CLI's protocol for one process. Errors are `AgentError`s."""

    limits: ClassVar[Mapping[Tier, str]]
    """For each tier, one sentence for the caller on what the task cannot do."""

    resume_arguments: ClassVar[tuple[str, ...]]
    """What a person types between the executable and a session id to take the session over."""

    steers: ClassVar[bool] = True
    """Whether a message can join a running turn. If not, the driver queues it for the next."""

    exit_secs: ClassVar[float] = 2.0
    """After `stop`, how long the CLI's own process is worth waiting for once it is terminated."""

    collision: ClassVar[str | None] = None
    """What the CLI prints as it exits because another copy is setting up the same home."""

    def __init__(self, launch: Launch, emit: Callable[[Signal], None]) -> None:
        self.launch = launch
        self.emit = emit

    @classmethod
    def check(cls, launch: Launch, attachments: Sequence[Attachment] = ()) -> None:
        """Raise `UsageError` for what the CLI cannot do, or a flag that would loosen the tier.

        Starts no process.
        """
        if launch.schema is not None or launch.flags or launch.fork or attachments:
            raise UsageError("this CLI takes no schema, flags, fork or attachment from dispatch")

    @classmethod
    def left_out(cls, launch: Launch) -> str | None:
        """Which of an untrusted checkout's settings the task goes without, and how to trust it."""
        return None

    @abstractmethod
    def command(self) -> list[str]:
        """The process to start, in `launch.cwd`."""

    def confined(self, argv: Sequence[str]) -> list[str]:
        """`command`, under whatever the system can add to the tier. Not for the file sandbox."""
        return list(argv)

    def environment(self) -> dict[str, str]:
        return dict(self.launch.env)

    @abstractmethod
    async def open(self, channel: Channel) -> None:
        """Start or resume the session. Refuses a model, effort or tier that the CLI cannot give."""

    @abstractmethod
    async def submit(self, message: str, text: str, attachments: Sequence[Attachment] = ()) -> bool:
        """Return once the CLI has accepted the text: True if it joins a running turn.

        `message` is any unique id. It comes back in `MessageRead`.
        """

    @abstractmethod
    def decide(self, request: str, allow: bool, reason: str = "") -> None:
        """Answer one `ApprovalAsked`. The reason for a denial reaches the model."""

    @abstractmethod
    async def stop(self) -> None:
        """Interrupt the turn, end background work, drop unread input and let the log settle.

        Safe at any moment, also before or during `open`, and after the CLI has exited.
        """

    @abstractmethod
    async def models(self, channel: Channel) -> Catalogue:
        """List the models, in place of `open`. Makes no session and no inference request."""
