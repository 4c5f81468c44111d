"""One CLI session in its interactive interface. The screen says when to type; the log decides."""

import time
import uuid
from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Self, TypeVar

import psutil

from clivet.deadline import Deadline
from clivet.errors import CliError, NotRun
from clivet.lab import Lab
from clivet.terminal import keys
from clivet.terminal.console import Console, is_running
from clivet.terminal.interface import Opening, interface
from clivet.terminal.launch import Launcher
from clivet.terminal.session_log import SessionLog
from clivet.terminal.submission import Submission

T = TypeVar("T")

QUIET_SECS = 0.05
HOOK_PATIENCE_SECS = 10
"""How long an armed gate holds the prompt once the box is there. A hook can break unseen."""
REST_SECS = 0.2
ECHO_SECS = 0.5
INTERRUPT_REPEAT_SECS = 1.5
"""Longer than the time in which a second press means "quit" or "rewind"."""
GRACE_SECS = 5


class Terminal:
    """Use it as a context manager, and call `open`. A wait that runs out raises TimeoutError."""

    def __init__(
        self,
        lab: Lab,
        cli: str,
        deadline: Deadline,
        *,
        tier: str = "full",
        model: str | None = None,
        effort: str | None = None,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        sandbox: bool = False,
    ) -> None:
        if tier == "read":
            raise NotRun("the read tier is dispatch's own; a terminal has only work and full")
        self.cli, self.deadline = cli, deadline
        self.launcher = Launcher(lab, cli, {**lab.env, **(env or {})}, sandbox)
        self.ready_by: str | None = None
        """`hook`, or `prompt` with the reason why the hook did not decide."""
        self._style, self._version = interface(cli), lab.builds[cli].version
        self._choices = (cwd or lab.workspace, tier, model, effort)
        self.log = SessionLog(cli, lambda: self.launcher.log_env)
        self._console: Console | None = None
        self.unarmed: str | None = None
        """Why the ready gate was not armed at the last cold start."""
        self._placeholders = {""}
        self._typed: list[tuple[str, int]] = []
        self._withdrawn = -1
        self._due = 0  # How many prompts the log will have, if each Enter in `play` sent one.
        self._helpers: set[psutil.Process] = set()
        self.submitted: list[Submission] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.close(orderly=failure is None)

    @property
    def console(self) -> Console:
        assert self._console, "the terminal has not been started"
        return self._console

    @property
    def started(self) -> bool:
        return self._console is not None

    @property
    def running(self) -> bool:
        return self._console is not None and self._console.alive

    @property
    def busy(self) -> bool:
        """Whether the log shows a turn that has not ended."""
        transcript = self.log.read()
        return len(transcript.events) not in (0, self._withdrawn) and not transcript.settled

    def open(self) -> Self:
        """Start the CLI and wait until it takes a prompt. One that still runs is left as it is."""
        if not self.running:
            self.start()
            self.await_ready()
        return self

    def start(self) -> None:
        """A cold start. It resumes the session, if there is one."""
        self.close()
        resume = self.log.session() is not None
        if not resume:
            self.log.expect(str(uuid.uuid4()) if self._style.takes_session_id else None)
        launched = self.launcher.launch(Opening(*self._choices, self.log.id, resume))
        self._console, self.unarmed, self.ready_by = launched.console, launched.unarmed, None

    def await_box(self) -> None:
        self.until(self._box_is_up, "the input box")

    def await_ready(self) -> None:
        # The hook alone is not enough: it can fire before the box exists (ready-gate-slow-hook).
        self.await_box()
        why, gate = self.unarmed, self.launcher.gate
        if why is None and not self._within(HOOK_PATIENCE_SECS, gate.called, "the start hook"):
            why = "the hook did not call back"
        if why is not None:
            self._within(1, lambda: self.console.quiet >= QUIET_SECS, "the screen to settle")
        gate.close()
        self.ready_by = f"prompt ({why})" if why else "hook"
        self._placeholders.add(self._box() or "")

    def submit(self, text: str, strokes: Iterable[keys.Stroke] | None = None) -> Submission:
        """Type a prompt, by the CLI's best method unless `strokes` gives another.

        It returns when the log has the prompt. During a turn the CLI holds the prompt back, so the
        result is then unconfirmed, and `settle` confirms it.
        """
        text, busy, since = keys.typable(text), self.busy, len(self.log.prompts())
        alone = all(self.confirmation(*each).logged for each in self._typed)
        if not busy:
            self._helpers = self.console.descendants()
        self.type(self._style.strokes(text, self._version) if strokes is None else strokes)

        def logged() -> bool:
            newer = self.log.prompts()[since:]
            found = Submission.among(text, newer).logged
            if newer and alone and not found:
                raise CliError(f"{self.cli} logged another text than the prompt: {newer[0]!r:.200}")
            return bool(found)

        def queued() -> bool:
            return bool(self._style.queued.search(self.screen())) and not self._box_is_full()

        if busy:
            # Only one Enter here: a second would cut the turn short to send the message now.
            self._within(GRACE_SECS, self._box_is_full, "the text to appear in the input box")
            self.type([keys.Stroke(keys.ENTER)])
            self.until(lambda: logged() or queued(), f"{self.cli} to queue the message")
        else:
            self.enter(logged, "the log to confirm the prompt")
        self._typed.append((text, since))
        return self.confirmation(text, since)

    def confirmation(self, text: str, since: int = 0) -> Submission:
        """What the log has of `text` now, after its first `since` prompts."""
        return Submission.among(text, self.log.prompts()[since:])

    def settle(self) -> list[Submission]:
        """Wait for the last turn to end. Returns the prompts since the last call, all confirmed."""
        typed, self._typed = self._typed, []
        self.until(
            lambda: all(self.confirmation(*each).logged for each in typed),
            "the log to confirm a prompt that was typed during the turn",
        )
        while self._due > len(self.log.prompts()) and self._next_prompt_comes():
            pass
        self._due = 0
        self.until(lambda: not self.busy, "the turn to end")
        self.submitted += (confirmed := self.log.account(typed))
        return confirmed

    def interrupt(self) -> None:
        """Press the interrupt key until the log shows the turn's end, as a pop-up can take one."""
        held = [each for each in self._typed if not self.confirmation(*each).logged]
        self._typed = [each for each in self._typed if each not in held]
        was_empty = not self._box_is_full()

        def handed_back() -> bool:
            return was_empty and self._box_is_full()

        def withdrawn() -> bool:
            # Before any output, Claude Code logs no abort and puts the prompt back in the box.
            return self.log.read().events[-1].kind == "user" and handed_back()

        def resolved() -> bool:
            return handed_back() or all(self.confirmation(*each).logged for each in held)

        while self.busy:
            self.type([keys.Stroke(self._style.interrupt_key)])
            self._within(INTERRUPT_REPEAT_SECS, lambda: not self.busy or withdrawn(), "the abort")
            if self.busy and withdrawn():
                self._withdrawn = len(self.log.read().events)
            # A message that was held back may now open a turn, which has to be stopped too.
            self._within(GRACE_SECS, lambda: self.busy or resolved(), "the queued message")
        self._await_rest()
        if handed_back():
            self.press("ctrl-c")
            self.until(lambda: not self._box_is_full(), "the input box to be cleared")

    def cancel(self) -> None:
        """Interrupt the turn, and end the command that it was running."""
        commands = self.console.descendants() - self._helpers
        self.interrupt()
        self._style.stop_commands(self)
        # The abort can be logged before the command is dead. One that outlives this is a finding.
        self._within(GRACE_SECS, lambda: not any(map(is_running, commands)), "the command to end")

    def play(self, *names: str) -> None:
        """`press` for a person's keys, which may send a prompt that `settle` must wait for."""
        for last, name in pairwise(("enter", *names)):
            entering = keys.key(name) == keys.ENTER and self._box() is not None
            if entering and keys.key(last) == last:
                self._within(GRACE_SECS, self._box_is_full, "the text to appear in the input box")
            if entering and self._box_is_full():
                # Codex takes an Enter that comes hard on text for part of a paste.
                self._within(ECHO_SECS, lambda: self.console.quiet >= REST_SECS, "a pause")
                self._due = max(self._due, len(self.log.prompts())) + 1
            self.press(name)

    def switch(self, model: str) -> None:
        self._style.switch(self, model)

    def registered(self, command: str) -> bool:
        calls = (event for event in self.log.read().events if event.kind == "tool_call")
        logged = any(command in call.text for call in calls)
        return logged and bool(self._style.running.search(self.screen()))

    def command(self, line: str) -> None:
        """Run one of the CLI's own slash commands."""
        self._await_rest()
        self.type([keys.Stroke(keys.paste(line))])
        self.until(lambda: (self._box() or "").startswith(line), f"{line} to appear in the box")
        self.enter(lambda: not (self._box() or "").startswith(line), f"{line} to be taken")

    def press(self, *names: str) -> None:
        """Press keys by name, and type any other text. Each is drawn before the next is sent."""
        for name in names:
            before = self.screen()
            self.type([keys.Stroke(keys.key(name))])
            self._within(ECHO_SECS, self._redrawn_since(before), f"an answer to {name!r}")

    def enter(
        self, taken: Callable[[], object], what: str, asking: Callable[[], object] | None = None
    ) -> None:
        """Press Enter, and again if the CLI has come to rest and is still `asking` for it.

        By default it asks while there is text in its box.
        """

        def outcome() -> str | None:
            if taken():
                return "taken"
            resting = min(self.console.quiet, time.monotonic() - pressed) >= REST_SECS
            return "lost" if resting and (asking or self._box_is_full)() else None

        while True:
            self.type([keys.Stroke(keys.ENTER)])
            pressed = time.monotonic()
            if self.until(outcome, what) == "taken":
                return
            if not self.deadline.left():
                raise TimeoutError(what)

    def type(self, strokes: Iterable[keys.Stroke]) -> None:
        for stroke in strokes:
            self.console.write(stroke.text, self.deadline.left())
            if stroke.pause:
                # On a busy machine, strokes that wait to be read would arrive as one.
                self._within(ECHO_SECS, lambda: self.console.answered, "the echo")
                time.sleep(stroke.pause)

    def screen(self) -> str:
        return self.console.screen()

    def until(self, look: Callable[[], T | None], what: str) -> T:
        """The first true value of `look`. Raises CliError if the CLI exits first."""

        def checked() -> T | None:
            ended = not self.running
            if not (found := look()) and ended:
                last = " ".join(self.screen().split())[-400:]
                raise CliError(f"{self.cli} exited while we waited for {what}: {last}")
            return found

        return self.deadline.until(checked, what)

    def close(self, *, orderly: bool = True) -> None:
        """Leave as a person would. A CLI that will not go is killed."""
        self.launcher.gate.close()
        if self._console is None:
            return
        deadline, self.deadline, grace = self.deadline, Deadline(GRACE_SECS), 0.0
        try:
            if orderly and self.running and self.ready_by:
                self.interrupt()
                if self._box() is not None and not self._box_is_full():
                    self.type([keys.Stroke(keys.paste("/exit") + keys.ENTER)])
                    grace = GRACE_SECS
        except TimeoutError, CliError:
            pass
        finally:
            self.deadline = deadline
            self._console.close(grace)

    def _await_rest(self) -> None:
        """The log can show a turn's end before the interface has heard of it."""
        self.until(lambda: self._style.working not in self.screen(), "the interface to be idle")

    def _within(self, seconds: float, look: Callable[[], object], what: str) -> bool:
        end = time.monotonic() + seconds
        return self.until(lambda: "yes" if look() else time.monotonic() > end, what) == "yes"

    def _redrawn_since(self, before: str) -> Callable[[], bool]:
        return lambda: self.screen() != before or not self.running

    def _next_prompt_comes(self) -> bool:
        """None does if what was entered was a command or a line break."""
        before = len(self.log.prompts())

        def came() -> bool:
            return len(self.log.prompts()) >= min(before + 1, self._due)

        self.until(lambda: came() or not self.busy, "the turn to end")
        self._within(GRACE_SECS, lambda: came() or not self.running, "the prompt that keys sent")
        return came()

    def _box(self) -> str | None:
        lines = self._style.box.findall(self.screen())
        return lines[-1].strip() if lines else None

    def _box_is_up(self) -> bool:
        return self._box() is not None and bool(self._style.loaded.search(self.screen()))

    def _box_is_full(self) -> bool:
        text = self._box() or ""
        return text not in self._placeholders and not self._style.queued.search(text)
