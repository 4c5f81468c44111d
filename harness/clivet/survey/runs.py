"""Runs one process of a situation, behind pipes or in a terminal, and keeps what it said."""

import asyncio
import contextlib
import json
import re
import signal
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import PIPE
from typing import Any

import msgspec

from clivet.survey.model import Model
from clivet.survey.patience import patience, until
from clivet.survey.place import Place
from clivet.survey.plan import Act, Json, Run
from clivet.survey.scripts import START
from clivet.terminal import keys
from clivet.terminal.console import Console
from clivet_runtime.clis.transport import Envelope

_LONGEST_LINE = 2**26
_LONGEST_RUN = 15  # In units of patience, for a CLI that keeps talking and gets nowhere.
_SETTLED_SECS = 0.4


@dataclass
class Ran:
    run: Run
    args: list[str]
    messages: list[Json] = field(default_factory=list)
    replies: list[tuple[Act, Json]] = field(default_factory=list)
    output: str = ""
    """What was no message. For a terminal, the last screen."""
    errors: str = ""
    dialogs: list[str] = field(default_factory=list)
    code: int | None = None
    cut: str = ""
    """What the CLI never got to."""


class _Stuck(Exception):
    pass


async def play(run: Run, program: Path, place: Place, model: Model, envelope: Envelope) -> Ran:
    ran = Ran(run, place.filled(run.args))
    player = _Terminal(ran, place, model) if run.terminal else _Piped(ran, place, model, envelope)
    inherited = place.exported(run.inherits) if run.inherits else {}
    await player.start([str(program), *ran.args], place.env | inherited | place.filled(run.env))
    try:
        for act in run.talk:
            for trace in act.after:
                await player.wait_for_trace(trace)
            await player.act(act)
        if run.until:
            await player.wait_for_trace(run.until)
        elif not run.stop:
            await player.finish()
    except _Stuck as stuck:
        ran.cut = str(stuck)
    finally:
        await player.stop()
    if not (run.may_end or run.until or ran.cut):
        ran.cut = _unfinished(msgspec.json.encode([ran.args, run]).decode(), model)
    return ran


def _unfinished(written: str, model: Model) -> str:
    for name in START.findall(written):
        script = model.scripts.started.get(name)
        if script is None:
            return "ended without asking the model"
        if script.owes_calls:
            return f"ended after {script.position} of the model's {len(script.steps)} replies"
    return ""


class _Player:
    alive: bool

    def __init__(self, ran: Ran, place: Place, model: Model) -> None:
        self.ran, self.place, self.model = ran, place, model
        self.started = self.heard = time.monotonic()

    async def wait(self, condition: Callable[[], object], what: str) -> None:
        self.heard = time.monotonic()
        if not await until(condition, lambda: not self.alive or self._hung()):
            raise _Stuck(f"{'hung' if self.alive else 'ended'} before {what}")

    async def wait_for_trace(self, trace: str) -> None:
        kind, _, name = trace.partition("-")
        meanings = {"asked": "asking the model", "done": f"the end of the turn {name}"}
        await self.wait(lambda: self.place.has_trace(trace), meanings.get(kind, trace))

    def _hung(self) -> bool:
        now, limit = time.monotonic(), patience()
        quiet = now - max(self.heard, self.model.heard)
        return quiet > limit or now - self.started > limit * _LONGEST_RUN


class _Piped(_Player):
    def __init__(self, ran: Ran, place: Place, model: Model, envelope: Envelope) -> None:
        super().__init__(ran, place, model)
        self._envelope = envelope
        self._read_to = 0
        self._output: list[str] = []

    @property
    def alive(self) -> bool:  # type: ignore[override]
        return not self._readers[0].done() or self._process.returncode is None

    async def start(self, argv: Sequence[str], env: dict[str, str]) -> None:
        self._process = await asyncio.create_subprocess_exec(
            *argv,
            cwd=self.place.path(self.ran.run.cwd),
            env=env,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            limit=_LONGEST_LINE,
            start_new_session=True,
        )
        assert self._process.stdin
        self._input = self._process.stdin
        self._readers = [
            asyncio.create_task(self._read()),
            asyncio.create_task(self._read_errors()),
        ]
        self._input.write(self.place.filled(self.ran.run.stdin).encode())
        if not any(act.ask or act.send or act.prompt for act in self.ran.run.talk):
            self._input.close()

    async def act(self, act: Act, more: Json | None = None) -> None:
        if act.prompt:
            await self.act(self.place.habits.prompt, {"text": self.place.filled(act.prompt)})
        if act.send:
            self._send(self.place.filled(act.send, more))
        if act.signal:
            self._process.send_signal(signal.Signals[act.signal])
        if act.ask:
            key = f"survey-{len(self.ran.replies)}"
            self._send(self._envelope.request(key, act.ask, self.place.filled(act.params, more)))

            def reply() -> Json | None:
                answers = self._envelope.answers
                return next((m for m in reversed(self.ran.messages) if answers(m) == key), None)

            await self.wait(reply, f"answering {act.ask}")
            self.ran.replies.append((act, reply() or {}))
            if more and "error" in self.ran.replies[-1][1]:
                raise _Stuck(f"refused {act.ask}")
        if act.until:
            pattern = self.place.filled(act.until)
            await self.wait(lambda: self._take(pattern), f"sending {json.dumps(act.until)}")

    async def finish(self) -> None:
        self._input.close()
        await self.wait(lambda: self._process.returncode is not None, "exiting")
        self.ran.code = self._process.returncode

    async def stop(self) -> None:
        if self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                self._process.kill()
        else:
            self.ran.code = self._process.returncode
            await asyncio.wait(self._readers, timeout=2)  # A child may hold the pipes open.
        self._input.close()
        for reader in self._readers:
            reader.cancel()
        self.ran.output = "".join(self._output)

    def _take(self, pattern: Json) -> bool:
        for index in range(self._read_to, len(self.ran.messages)):
            if _matches(self.ran.messages[index], pattern):
                self._read_to = index + 1
                return True
        return False

    def _send(self, message: Any) -> None:
        if not self._input.is_closing():
            self._input.write(f"{json.dumps(message)}\n".encode())

    async def _read(self) -> None:
        assert self._process.stdout
        async for line in self._process.stdout:
            message = None
            if line.startswith(b"{") and not self.ran.run.topic:
                with contextlib.suppress(msgspec.DecodeError):
                    message = msgspec.json.decode(line)
            if message is None:
                self._output.append(line.decode(errors="replace"))
            else:
                self._receive(message)

    async def _read_errors(self) -> None:
        assert self._process.stderr
        async for line in self._process.stderr:
            self.ran.errors += line.decode(errors="replace")

    def _receive(self, message: Json) -> None:
        self.ran.messages.append(message)
        for name, paths in self.place.habits.keep.items():
            for path in paths:
                if value := at(message, path):
                    self.place.names[name] = value
        for approval in self.place.habits.approvals:
            if _matches(message, approval.when):
                if approval.asks:
                    self.model.scripts.note_approval()
                answer = approval.allow if self.place.situation.approve else approval.deny
                reply = self._envelope.reply(at(message, approval.id), self.place.filled(answer))
                delay = patience() / 3 if approval.late else 0
                asyncio.get_running_loop().call_later(delay, self._send, reply)
                return
        if "method" in message and "id" in message:
            self._send(self._envelope.refusal(message["id"], "The survey does not know this."))


class _Terminal(_Player):
    @property
    def alive(self) -> bool:  # type: ignore[override]
        return self._console.alive

    async def start(self, argv: Sequence[str], env: dict[str, str]) -> None:
        cwd = self.place.path(self.ran.run.cwd)
        self._console = await asyncio.to_thread(Console, argv, cwd, env)

    async def act(self, act: Act) -> None:
        if act.see:
            await self._see(act.see)
        if act.type:
            await self._settle()
            self._console.write(keys.paste(act.type))
            await self.wait(lambda: act.type in self._console.screen(), f"showing {act.type}")
        if act.type or act.press:
            await self._settle()
            self._console.write(keys.key(act.press or "enter"))

    async def finish(self) -> None:
        await self.wait(lambda: not self.alive, "exiting")

    async def stop(self) -> None:
        self.ran.output = self._console.screen()
        await asyncio.to_thread(self._console.close)

    async def _see(self, pattern: str) -> None:
        def dialog() -> str | None:
            unseen = (text for text in self.place.habits.dialogs if text not in self.ran.dialogs)
            return next((text for text in unseen if text in self._console.screen()), None)

        def shown() -> object:
            return re.search(pattern, self._console.screen())

        while not shown():
            await self.wait(lambda: shown() or dialog(), f"showing {pattern}")
            if text := dialog():
                self.ran.dialogs.append(text)
                for key in self.place.habits.dialogs[text]:
                    await self.act(Act(press=key))

    async def _settle(self) -> None:
        """A key that comes while the screen is being redrawn can be lost. Some never rest."""
        pause = _SETTLED_SECS * patience() / 12
        deadline = time.monotonic() + 4 * pause
        await asyncio.sleep(pause)
        await until(lambda: self._console.quiet > pause, lambda: time.monotonic() > deadline)


def at(value: Any, path: str) -> Any:
    for name in path.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _matches(message: Json, pattern: Json) -> bool:
    return all(at(message, path) == wanted for path, wanted in pattern.items())
