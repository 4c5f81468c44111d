"""What a CLI's folder says about its interactive interface, in `terminal.py`."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from clivet import clis
from clivet.errors import NotRun
from clivet.terminal import keys


@dataclass(frozen=True)
class Opening:
    """How a session is to start."""

    cwd: Path
    tier: str
    model: str | None
    effort: str | None
    session: str | None
    resume: bool


class Controls(Protocol):
    """What an interface may do with its terminal."""

    def screen(self) -> str: ...

    def command(self, line: str) -> None: ...

    def press(self, *names: str) -> None: ...

    def enter(
        self, taken: Callable[[], object], what: str, asking: Callable[[], object] | None = None
    ) -> None: ...

    def until[T](self, look: Callable[[], T | None], what: str) -> T: ...


class Interface(ABC):
    """The patterns tell when a key may be pressed. No verdict rests on them."""

    box: re.Pattern[str]
    """The first line of the input box. The last match counts, and group 1 is its text."""
    loaded = re.compile("")
    """On the screen once Enter works, if the box comes earlier."""
    queued: re.Pattern[str]
    """On the screen while a message waits for the running tool call."""
    working = "esc to interrupt"
    """On the screen during a turn."""
    running = re.compile("")
    """On the screen once a command has been registered, if the log has it earlier."""
    interrupt_key = keys.ESC
    takes_session_id = True
    hook_file: str | None = None
    """The file in the CLI's home for a hook that fires at start-up. None if there is no such."""

    @abstractmethod
    def arguments(self, opening: Opening) -> list[str]: ...

    def defaults(self, opening: Opening) -> Mapping[str, Mapping[str, Any]]:
        """Settings that the terminal needs, by file in the lab. A scenario's own come first."""
        return {}

    def strokes(self, text: str, version: str) -> list[keys.Stroke]:
        """The fastest way to get the text into the box as it is."""
        return [keys.Stroke(keys.paste(text))]

    @abstractmethod
    def switch(self, terminal: Controls, model: str) -> None:
        """Return once the next turn would use `model`."""

    def stop_commands(self, terminal: Controls) -> None:  # noqa: B027
        """End what an interrupt leaves running."""


def interface(cli: str) -> Interface:
    if not (load := clis.parts(cli).terminal):
        raise NotRun(f"clivet cannot drive the interactive interface of {cli}")
    found: Interface = load()
    return found


def flags(**values: str | None) -> list[str]:
    """`--name value` for each value that is set."""
    given = ((name.replace("_", "-"), value) for name, value in values.items() if value)
    return [word for name, value in given for word in (f"--{name}", value)]
