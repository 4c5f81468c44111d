"""A CLI process whose messages can be awaited from ordinary code."""

import asyncio
import concurrent.futures
import json
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from clivet.deadline import Deadline
from clivet.errors import CliError
from clivet.model import loop
from clivet_runtime.agents.process import CliProcess
from clivet_runtime.clis.transport import Closed, Envelope, Message, Refused
from clivet_runtime.system import processes

T = TypeVar("T")


class Reply(dict[str, Any]):
    """The result of a request. After a refusal it is empty, and `error` says why."""

    error: Refused | None = None

    def __repr__(self) -> str:
        return f"{self.error} (code {self.error.code})" if self.error else super().__repr__()


class Connection:
    """Every wait ends at the deadline, or with the CLI's stderr if it exits first."""

    envelope: Envelope
    kind_of: Callable[[Message], str]

    def __init__(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str], deadline: Deadline
    ) -> None:
        self.messages: list[Message] = []
        """All that the CLI has sent, but for its replies to requests."""
        self.argv = argv
        self.deadline = deadline
        self._name = Path(argv[0]).stem
        self._taken: set[int] = set()
        self._changed = threading.Condition()
        self._exited = False
        loop.run(self._start(argv, cwd, env))

    @property
    def pid(self) -> int:
        return self._process.pid

    def call(self, method: str, /, **params: Any) -> Reply:
        """Send a request and wait for its reply."""
        return self.request(method, **params)()

    def request(self, method: str, /, **params: Any) -> Callable[[], Reply]:
        """Send a request. Call what this returns to wait for the reply."""
        done: concurrent.futures.Future[Message] = concurrent.futures.Future()

        def finish(sent: asyncio.Future[Message]) -> None:
            error = sent.exception()
            done.set_exception(error) if error else done.set_result(sent.result())

        def result() -> Reply:
            try:
                return Reply(done.result(self.deadline.left()))
            except Refused as refusal:
                reply = Reply()
                reply.error = refusal
                return reply
            except Closed, TimeoutError:
                raise self._failure(f"its reply to {method}") from None

        self._in_loop(lambda: self._channel.request(method, params).add_done_callback(finish))
        return result

    def send(self, message: Message) -> None:
        self._in_loop(lambda: self._channel.send(message))

    def answer(self, request: Message, /, **result: Any) -> None:
        """Reply to a request that the CLI sent."""
        self.send(self.envelope.reply(request.get("id", request.get("request_id")), result))

    def wait(self, *kinds: str, contains: str = "") -> Message:
        """The oldest message of one of these kinds that no `wait` has returned yet."""

        def take() -> Message | None:
            for index, message in enumerate(self.messages):
                if index not in self._taken and self._fits(message, kinds, contains):
                    self._taken.add(index)
                    return message
            return None

        with self._changed:
            while (found := take()) is None:
                if self._exited or not self._changed.wait(self.deadline.left()):
                    break
        if found is None:
            raise self._failure(f"{' or '.join(kinds)} {contains}".strip())
        return found

    def seen(self, *kinds: str, contains: str = "") -> list[Message]:
        """The messages of these kinds so far. Never waits."""
        return [message for message in self.messages if self._fits(message, kinds, contains)]

    def close(self, grace: float = 2) -> int:
        """End the process and all that it started, and return its exit code."""
        return loop.run(self._stop(grace))

    def _fits(self, message: Message, kinds: Sequence[str], contains: str) -> bool:
        fits = self.kind_of(message) in kinds
        return fits and (not contains or contains in json.dumps(message, ensure_ascii=False))

    def _failure(self, what: str) -> CliError:
        if self.deadline.left():
            how = f"exited with code {self.close()}"
        else:
            how = f"used up the {self.deadline.seconds:g} s"
        last = ", ".join(map(self.kind_of, self.messages[-5:])) or "none"
        stderr = self._process.stderr or "empty"
        return CliError(
            f"{self._name} {how} before {what}; last messages: {last}; stderr: {stderr}"
        )

    def _in_loop(self, action: Callable[[], T]) -> T:
        async def act() -> T:
            return action()

        return loop.run(act())

    async def _start(self, argv: Sequence[str], cwd: Path, env: Mapping[str, str]) -> None:
        self._process = CliProcess(await processes.start(argv, cwd, env))
        self.launched = time.perf_counter()
        self._channel = self._process.channel
        self._channel.listen(self.envelope, self._receive)
        self._watcher = asyncio.create_task(self._watch())

    def _receive(self, message: Message) -> None:
        with self._changed:
            self.messages.append(message)
            self._changed.notify_all()

    async def _watch(self) -> None:
        await asyncio.wait([self._process.ended])
        await self._channel.closed()
        with self._changed:
            self._exited = True
            self._changed.notify_all()

    async def _stop(self, grace: float) -> int:
        code = await self._process.stop(grace)
        await self._watcher
        return code
