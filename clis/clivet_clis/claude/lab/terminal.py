"""Claude Code's interactive interface."""

import re

from packaging.version import Version

from clivet.terminal import keys
from clivet.terminal.interface import Controls, Interface, Opening, flags

_MODES = {"work": "auto", "full": "bypassPermissions"}
_TAKES_QUICK_PASTES = Version("2.1.296")
_SMALL_PASTE = re.compile(r"(?:[^\n]{1,400}\n?|\n)")
_CONFIRMATION = re.compile(r"❯ 1\. Yes")  # noqa: RUF001
_SWITCHED = re.compile(r"(?:Set model to|Kept model as)")


class ClaudeInterface(Interface):
    box = re.compile(r"^─.*\n[❯>]\s?(.*)", re.MULTILINE)  # noqa: RUF001
    queued = re.compile("queued messages|Queued ·")
    hook_file = "settings.json"

    def arguments(self, opening: Opening) -> list[str]:
        return [
            *("--resume" if opening.resume else "--session-id", str(opening.session)),
            *flags(
                permission_mode=_MODES[opening.tier], model=opening.model, effort=opening.effort
            ),
        ]

    def strokes(self, text: str, version: str) -> list[keys.Stroke]:
        text = keys.ending_plainly(text)
        if Version(version) < _TAKES_QUICK_PASTES:
            # Enter would be taken for part of a paste if it came at once (paste-swallows-enter).
            *first, last = keys.paced(text)
            return [*first, last._replace(pause=0.3)]
        # A larger paste reaches the model inside tags (paste-verbatim).
        pieces = _SMALL_PASTE.findall(keys.unix_lines(text))
        return [keys.Stroke("".join(map(keys.paste, pieces)))]

    def switch(self, terminal: Controls, model: str) -> None:
        terminal.command(f"/model {model}")

        def reply() -> str:
            return terminal.screen().rpartition(f"/model {model}")[2]

        def switched() -> object:
            return _SWITCHED.search(reply())

        def asking() -> object:
            return _CONFIRMATION.search(reply())

        terminal.until(lambda: switched() or asking(), "/model to answer")
        if not switched():  # An Enter that comes just as the dialog opens is lost.
            terminal.enter(switched, f"the switch to {model}", asking)
