"""The few verbs that all three protocols share. Each CLI's `raw` module spells them."""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from clivet import clis
from clivet.builds import Build
from clivet.deadline import Deadline
from clivet.errors import CliError, NotRun
from clivet.lab import Lab
from clivet.model.request import Request
from clivet.probe.connection import Connection, Reply
from clivet_runtime import sessions
from clivet_runtime.clis.transport import Message


class Raw(Connection, ABC):
    """One process of the CLI under test. A session has full access unless `open` says otherwise."""

    approval_kinds: ClassVar[tuple[str, ...]]
    end_kind: ClassVar[str]
    tool_kind: ClassVar[str]

    session: str
    opened: Reply
    """The CLI's answer to `open`."""

    def __init__(
        self,
        build: Build,
        lab: Lab,
        deadline: Deadline,
        flags: Sequence[str],
        env: Mapping[str, str],
    ) -> None:
        self.cli = build.cli
        self.lab = lab
        self._env = {**lab.env, **env}
        super().__init__(
            [str(lab.executable(self.cli)), *flags], lab.workspace, self._env, deadline
        )

    @classmethod
    @abstractmethod
    def arguments(cls, flags: Sequence[str], resume: str | None) -> list[str]:
        """The whole command line, around the probe's own flags."""

    @abstractmethod
    def greet(self) -> None:
        """The handshake."""

    @abstractmethod
    def open(self, resume: str | None = None, **params: Any) -> Reply:
        """Start or resume a session. A parameter that is None takes a default away."""

    @abstractmethod
    def prompt(self, text: str, **params: Any) -> str:
        """Ask for a turn, and return the message's id."""

    @abstractmethod
    def steer(self, text: str) -> str:
        """Send a message into the running turn, and return its id once the CLI has taken it."""

    @abstractmethod
    def interrupt(self) -> None:
        """Ask the CLI to end the turn. `finish` waits for that."""

    @abstractmethod
    def decide(self, request: Message, allow: bool) -> None:
        """Answer an approval request, for this once."""

    @property
    def approvals(self) -> list[Message]:
        """The approval requests so far."""
        return self.seen(*self.approval_kinds)

    def finish(self, allow: bool = False) -> Message:
        """Wait for the session's next end of a turn, deciding approval requests on the way."""
        while True:
            message = self.wait(self.end_kind, *self.approval_kinds)
            if self.kind_of(message) != self.end_kind:
                self.decide(message, allow)
            elif self._fits(message, [self.end_kind], self.session):
                return message

    def turn(self, text: str, allow: bool = False, **params: Any) -> Message:
        self.prompt(text, **params)
        return self.finish(allow)

    def run(self, command: str, allow: bool = False) -> Message:
        """A turn in which the model calls its shell with the command."""
        return self.turn(f"Please run `{command}`.", allow)

    def hold(self, gate: str = "work") -> str:
        """Start a turn, and return the prompt's id once its command stands at the gate."""
        found = self.lab.gate(gate, fresh=True)
        message = self.prompt(f"Please run `{found.command}`.")
        self.wait(self.tool_kind, contains=found.path.name)
        found.reach(self.deadline.left())
        return message

    def release(self, gate: str = "work") -> Message:
        """Open the gate and wait for the turn to end."""
        self.lab.gate(gate).release(self.deadline.left())
        return self.finish()

    def log(self, turns: int = 1) -> sessions.Transcript:
        """The session's own log, once that many turns have ended in it."""

        def look() -> sessions.Transcript | None:
            found = sessions.find(self.cli, self.session, self._env)
            log = found.read() if found else sessions.Transcript()
            ended = sum(event.kind == "turn_end" for event in log.events) >= turns
            return log if ended else None

        return self.deadline.until(look, f"{turns} ended turns in {self.cli}'s log")

    @property
    def asked(self) -> Request:
        """The latest main request that the lab's model got."""
        if not (requests := self._main_requests()):
            raise CliError(f"{self.cli} has not asked the model anything")
        return requests[-1]

    def heard(self, text: str) -> bool:
        """Whether there is such a request, and it holds the text."""
        return any(text in request.text for request in self._main_requests()[-1:])

    def _main_requests(self) -> list[Request]:
        return [request for request in self.lab.model.requests if request.kind == "main"]


def new_id() -> str:
    return str(uuid.uuid4())


def given(params: Mapping[str, Any]) -> Message:
    return {name: value for name, value in params.items() if value is not None}


class Starter:
    """The `raw` fixture. Each call starts another process in the same lab."""

    def __init__(self, build: Build, lab: Lab, deadline: Deadline) -> None:
        self.started: list[Raw] = []
        self._build, self._lab, self._deadline = build, lab, deadline

    def __call__(
        self,
        *flags: str,
        resume: str | None = None,
        env: Mapping[str, str] | None = None,
        **params: Any,
    ) -> Raw:
        """A process with an open session."""
        cli = self.start(*flags, resume=resume, env=env)
        cli.opened = cli.open(resume, **params)
        if cli.opened.error:
            raise CliError(f"{cli.cli} opened no session: {cli.opened.error}")
        return cli

    def start(
        self, *flags: str, resume: str | None = None, env: Mapping[str, str] | None = None
    ) -> Raw:
        """A process that has got no further than the handshake."""
        if not (load := clis.parts(self._build.cli).raw):
            raise NotRun(f"{self._build.cli} has no protocol for probes")
        kind: type[Raw] = load()
        cli = kind(self._build, self._lab, self._deadline, kind.arguments(flags, resume), env or {})
        self.started.append(cli)
        cli.greet()
        return cli

    def close(self) -> None:
        for cli in self.started:
            cli.close(grace=0)
