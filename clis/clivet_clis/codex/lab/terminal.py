"""Codex's interactive interface."""

import json
import re
from collections.abc import Mapping
from typing import Any

from clivet.errors import CliError
from clivet.terminal import keys
from clivet.terminal.interface import Controls, Interface, Opening, flags

_SANDBOXES = {"work": "workspace-write", "full": "danger-full-access"}
_CHOSEN = re.compile(r"^› +(?:\d+\. +)?(\S+)", re.MULTILINE)  # noqa: RUF001


class CodexInterface(Interface):
    """Its SessionStart hook fires with the first turn, so it is of no use to the ready gate."""

    box = re.compile(r"^›(?! \d+\. ) ?(.*)", re.MULTILINE)  # noqa: RUF001
    loaded = re.compile(r"^  \S+ \w+(?: \w+)? · ", re.MULTILINE)
    queued = re.compile("Messages to be submitted")
    running = re.compile("background terminal")
    takes_session_id = False

    def arguments(self, opening: Opening) -> list[str]:
        overrides = {
            "model_reasoning_effort": opening.effort,
            "approvals_reviewer": "auto_review" if opening.tier == "work" else None,
        }
        return [
            *(("resume", str(opening.session)) if opening.resume else ()),
            *flags(sandbox=_SANDBOXES[opening.tier], model=opening.model),
            *flags(ask_for_approval="on-request"),
            *(f"--config={key}={json.dumps(value)}" for key, value in overrides.items() if value),
        ]

    def defaults(self, opening: Opening) -> Mapping[str, Mapping[str, Any]]:
        trust = {str(opening.cwd): {"trust_level": "trusted"}}
        return {"~/.codex/config.toml": {"projects": trust}}

    def strokes(self, text: str, version: str) -> list[keys.Stroke]:
        """After a last word such as `@no`, Enter would pick a completion. A blank ends the word."""
        mention = text.rsplit(maxsplit=1)[-1].startswith(("@", "$"))
        return super().strokes(f"{text} " if mention else text, version)

    def switch(self, terminal: Controls, model: str) -> None:
        """By the menu, since only recent versions take the name after `/model`."""

        def chosen() -> str:
            found = _CHOSEN.findall(terminal.screen().partition("Select Model")[2])
            return found[-1].lower() if found else ""

        terminal.command("/model")
        passed: list[str] = []
        while (row := terminal.until(chosen, "the list of models")) != model.lower():
            if row in passed:
                raise CliError(f"codex offers no model {model!r}, only {', '.join(passed)}")
            passed.append(row)
            terminal.press("down")
            terminal.until(lambda: chosen() != passed[-1], "the list of models to move")
        terminal.press("enter")
        terminal.until(lambda: "Select Reasoning" in terminal.screen(), "the list of efforts")
        terminal.press("enter")
        changed = f"Model changed to {model}"
        terminal.until(lambda: changed in terminal.screen(), f"the switch to {model}")

    def stop_commands(self, terminal: Controls) -> None:
        # The command lives on as a background terminal (terminal-interrupt-kills).
        terminal.command("/stop")
        terminal.until(
            lambda: "Stopping all" in (screen := terminal.screen()) and "/stop to" not in screen,
            "the background terminals to stop",
        )
