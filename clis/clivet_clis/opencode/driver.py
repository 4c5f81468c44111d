"""Drives OpenCode over the Agent Client Protocol. Its database says what the protocol does not."""

import asyncio
import contextlib
import json
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
lazy from sqlite3 import Connection

from clivet_clis.opencode import tables, tiers
from clivet_runtime import sessions
from clivet_runtime.agents import read_only
from clivet_runtime.agents.acp.driver import AcpDriver, Prompt
from clivet_runtime.agents.base import by_provider
from clivet_runtime.agents.flags import Flag, Flags
from clivet_runtime.clis.driver import Catalogue, Launch
from clivet_runtime.clis.events import LogError
from clivet_runtime.clis.signals import MessageRead, Signal, Usage
from clivet_runtime.clis.transport import Message
from clivet_runtime.errors import UsageError
from clivet_runtime.paths import user_home
from clivet_runtime.sandbox.settings import parse
lazy from clivet_runtime.clis.attachments import Attachment
lazy from clivet_runtime.sessions import database

_OTHER_FOLDERS = (".cache", ".config", ".local/state")
_LOOK_SECS = 0.02
_CONTENT = "OPENCODE_CONFIG_CONTENT"
_THEIRS = "DISPATCH_OPENCODE_CONFIG_CONTENT"


class OpenCodeDriver(AcpDriver):
    name = "opencode"
    project_files = ("opencode.json", "opencode.jsonc", ".opencode")
    flags = Flags(
        harmless={"--pure": Flag(), "--print-logs": Flag(), "--log-level": Flag(r"\w+")},
        reserved=dict.fromkeys(
            ("--", "--cwd", "--port", "--hostname", "--mdns", "--mdns-domain", "--cors"), ""
        ),
    )
    limits = tiers.LIMITS
    resume_arguments = ("--session",)
    steers = True

    def __init__(self, launch: Launch, emit: Callable[[Signal], None]) -> None:
        super().__init__(launch, emit)
        self.introduction = ""
        self._home = sessions.home(self.name, launch.env).path
        self._spent = Usage(cost_usd=0)
        self._telling = asyncio.Lock()
        self._instructions = self._home / f"dispatch-{secrets.token_hex(8)}.md"
        self._variables = self._own_variables()

    @classmethod
    def check(cls, launch: Launch, attachments: Sequence[Attachment] = ()) -> None:
        super().check(launch, attachments)
        _given_settings(launch)

    @staticmethod
    def is_trusted(cwd: Path, env: Mapping[str, str]) -> bool:
        return False  # It has no such notion, and runs the plugins of any checkout.

    @classmethod
    def left_out(cls, launch: Launch) -> str | None:
        if launch.tier == "full" or not (names := cls.untrusted_files(launch)):
            return None
        return (
            "OpenCode has no trusted folders, so below --tier full the task goes without "
            f"{', '.join(names)} and the folder's AGENTS.md."
        )

    def command(self) -> list[str]:
        local = ("--hostname", "127.0.0.1", "--mdns=false")
        return [self.launch.executable, "acp", *local, *self.launch.flags]

    def environment(self) -> dict[str, str]:
        return super().environment() | self._variables

    def own_paths(self) -> list[Path]:
        home = Path(user_home(self.launch.env))
        return [*super().own_paths(), *(home / name / "opencode" for name in _OTHER_FOLDERS)]

    def needs_mounts(self) -> bool:
        return self.turns.read_only and read_only.possible()

    def offer(self, opened: Message) -> Catalogue:
        return by_provider(super().offer(opened))

    async def configure(self, opened: Message) -> Message:
        opened = await super().configure(opened)
        modes = [self.current(opened, "mode"), *self.choices(opened, "mode")]
        # A session keeps the agent of its last turn.
        usual = next((mode for mode in modes if mode != tiers.READER), "build")
        if (wanted := tiers.READER if self.turns.read_only else usual) != modes[0]:
            opened = await self.choose(opened, "mode", wanted)
        self._spent = self._query(tables.spent) or self._spent
        return opened

    async def tell(self, prompt: Prompt) -> bool:
        """A prompt joins the running turn. It is in the conversation once it is stored."""
        async with self._telling:
            joins, before = self.turns.running, self._query(tables.prompts)
            reply = self.send(prompt)
            while before is not None and self._query(tables.prompts) == before:
                if reply.done():
                    return joins
                await asyncio.wait([reply], timeout=_LOOK_SECS)
            if before is None:
                self.unread.append(prompt.message)
            elif prompt.message:
                self.emit(MessageRead(prompt.message))
            return joins

    async def stop(self) -> None:
        try:
            await super().stop()
        finally:
            self._instructions.unlink(missing_ok=True)

    def receive(self, message: Message) -> None:
        calls = len(self.turns.tools)
        super().receive(message)
        if len(self.turns.tools) > calls:
            self.spend({})

    def ruling(self, call: Message) -> bool | str | None:
        return tiers.ruling(self.launch.tier, call)

    def spend(self, reply: Message) -> None:
        """A reply counts the last response alone, so it serves only where the rows are unseen."""
        if (now := self._query(tables.spent)) is None:
            super().spend(reply)
        elif now != (before := self._spent):
            self._spent = now
            spent = Usage(
                now.input_tokens - before.input_tokens,
                now.output_tokens - before.output_tokens,
                now.cached_tokens - before.cached_tokens,
            )
            self.emit(replace(spent, cost_usd=(now.cost_usd or 0) - (before.cost_usd or 0) or None))

    def _query[T](self, read: Callable[[Connection, str], T]) -> T | None:
        """None if the session is in another database, as with `OPENCODE_DB`."""
        with contextlib.suppress(LogError):
            if (file := tables.file(self._home)).exists():
                return database.query(
                    file,
                    lambda db: (
                        read(db, self.session) if any(tables.listed(db, self.session)) else None
                    ),
                )
        return None

    def _own_variables(self) -> dict[str, str]:
        launch = self.launch
        settings = _given_settings(launch)
        for key, value in tiers.settings(launch.tier, self.needs_mounts()).items():
            both = isinstance(value, dict) and isinstance(settings.get(key), dict)
            settings[key] = settings[key] | value if both else value
        if self.instructions:
            self._home.mkdir(0o700, parents=True, exist_ok=True)
            self._instructions.touch(0o600)
            self._instructions.write_text(self.instructions, encoding="utf-8")
            settings["instructions"] = [*settings.get("instructions", ()), str(self._instructions)]
        # It serves its whole API on a loopback port, by default to every user of the machine.
        variables = {"OPENCODE_SERVER_PASSWORD": secrets.token_urlsafe(32)}
        if launch.tier != "full" and self.untrusted_files(launch):
            variables["OPENCODE_DISABLE_PROJECT_CONFIG"] = "1"
        theirs = launch.env.get(_THEIRS, launch.env.get(_CONTENT, ""))
        return variables | {_CONTENT: json.dumps(settings), _THEIRS: theirs}


def _given_settings(launch: Launch) -> dict[str, Any]:
    """The user's own. In a task's environment they are kept apart from those for that task."""
    try:
        return parse(_CONTENT, launch.env.get(_THEIRS, launch.env.get(_CONTENT, "")).encode())
    except ValueError as error:
        raise UsageError(
            f"{_CONTENT} must be plain JSON for dispatch to add to it: {error}"
        ) from None
