"""Compares a prompt with what the CLI's log has of it. Does no I/O."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from clivet.terminal.keys import unix_lines

_HABITS: dict[str, Callable[[str], str]] = {
    "line ends became LF": unix_lines,
    "tabs became spaces": lambda text: text.replace("\t", "    "),
    "outer white space was trimmed": str.strip,
    "blanks at line ends were dropped": lambda text: re.sub(r"(?<! ) +(?=\n)", "", text),
}


@dataclass(frozen=True)
class Submission:
    text: str
    logged: Sequence[str] = ()
    """The user messages that the log has gained since, as far as they hold the text."""

    @classmethod
    def among(cls, text: str, messages: Sequence[str]) -> Submission:
        wanted = "".join(text.split())
        return cls(text, [each for each in messages if wanted in "".join(each.split())])

    @property
    def confirmed(self) -> bool:
        return len(self.logged) == 1

    @property
    def changes(self) -> list[str]:
        """What the interface did to the text on its way into the log."""
        if not self.logged:
            return []
        mine, theirs, found = self.text, self.logged[0], []
        for habit, apply in _HABITS.items():
            if mine not in theirs and apply(mine) != mine and apply(theirs) == theirs:
                found.append(habit)
                mine = apply(mine)
        if mine != theirs:
            found.append("text was added around it" if mine in theirs else "white space changed")
        return found
