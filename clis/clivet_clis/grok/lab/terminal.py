"""Grok's interactive interface."""

import re
from collections.abc import Mapping
from typing import Any

from clivet.terminal import keys
from clivet.terminal.interface import Controls, Interface, Opening, flags

_MODES = {"work": ["--permission-mode", "auto"], "full": ["--always-approve"]}


class GrokInterface(Interface):
    box = re.compile(r"^ *│ ❯ ?(.*?) *│$", re.MULTILINE)  # noqa: RUF001
    queued = re.compile(r"^ +#\d+ ", re.MULTILINE)
    working = "[stop]"
    interrupt_key = keys.CTRL_C  # Esc no longer cancels (terminal-esc-cancels).
    hook_file = "hooks/clivet.json"

    def arguments(self, opening: Opening) -> list[str]:
        return [
            *("--resume" if opening.resume else "--session-id", str(opening.session)),
            *_MODES[opening.tier],
            *flags(model=opening.model, reasoning_effort=opening.effort),
        ]

    def defaults(self, opening: Opening) -> Mapping[str, Mapping[str, Any]]:
        # By default a message waits for the turn to end (terminal-enter-steers).
        return {"~/.grok/config.toml": {"ui": {"follow_up_behavior": "steer"}}}

    def strokes(self, text: str, version: str) -> list[keys.Stroke]:
        return super().strokes(keys.ending_plainly(text), version)

    def switch(self, terminal: Controls, model: str) -> None:
        """The model's name is followed by a menu of efforts, which `command` gets past."""
        terminal.command(f"/model {model}")
        shown = re.compile(rf"─ {re.escape(model)}[ (]")
        terminal.until(lambda: shown.search(terminal.screen()), f"the switch to {model}")
