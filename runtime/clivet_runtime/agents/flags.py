"""Which of a CLI's own flags a task may be given.

Below `full`, only those that are known to leave the tier as it is, so a new flag is refused.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from clivet_runtime.clis.driver import TIERS, Tier
from clivet_runtime.errors import UsageError


class Flag(NamedTuple):
    value: str | None = None
    """A regular expression for its value. None if it takes none."""
    tier: Tier = "read"
    """The lowest tier that it leaves intact."""
    several: bool = False
    """Whether it takes every word up to the next flag."""


ANY = r"(?s).+"


class Flags(NamedTuple):
    harmless: Mapping[str, Flag]
    reserved: Mapping[str, str]
    """What dispatch sets or relies on, with the option to use in its place, if there is one."""

    def check(self, words: Sequence[str], tier: Tier) -> None:
        for name, values in _grouped(words):
            if (instead := self.reserved.get(name)) is not None:
                advice = f"use dispatch's own {instead}" if instead else "leave it out"
                raise UsageError(f"{name} would get in the way of dispatch; {advice}")
            if tier != "full":
                self._check_harmless(name, values, tier)

    def _check_harmless(self, name: str, values: list[str], tier: Tier) -> None:
        allowed = {
            n: f for n, f in self.harmless.items() if TIERS.index(f.tier) <= TIERS.index(tier)
        }
        if (flag := allowed.get(name)) is None:
            raise UsageError(
                f"{name} could loosen the {tier} tier, which takes only {', '.join(allowed)}; "
                "leave it out, or use --tier full"
            )
        if not (values and flag.several) and len(values) != (flag.value is not None):
            raise UsageError(f"{name} takes {'a value' if flag.value else 'no value'}")
        for value in values:
            if not re.fullmatch(flag.value or "", value):
                raise UsageError(
                    f"{name} {value} could loosen the {tier} tier; leave it out, or use --tier full"
                )


def _grouped(words: Sequence[str]) -> list[tuple[str, list[str]]]:
    groups: list[tuple[str, list[str]]] = []
    takes_more = False
    for word in words:
        if word.startswith("--"):
            name, equals, value = word.partition("=")
            groups.append((name, [value] if equals else []))
            takes_more = not equals
        elif word.startswith("-"):
            groups.append((word[:2], [word[2:].removeprefix("=")] if word[2:] else []))
            takes_more = not word[2:]
        elif takes_more:
            groups[-1][1].append(word)
        else:
            raise UsageError(f"{word!r} is neither a flag nor the value of one")
    return groups
