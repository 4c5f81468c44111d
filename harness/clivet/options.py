"""The options of a run, which `clivet run` and pytest both take."""

import argparse
from collections.abc import Iterable
from typing import Any

DEFAULT_TOKEN_BUDGET = 2_000_000


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def _word(text: str) -> str:
    if not (0 < len(text.strip()) <= 100 and text.isprintable()):
        raise argparse.ArgumentTypeError("expected one line of 1 to 100 characters")
    return text.strip()


def _url(text: str) -> str:
    """An unset shell variable must not send a run to the vendors."""
    if not text.strip():
        raise argparse.ArgumentTypeError("the URL is empty")
    return text


def _flag(summary: str) -> dict[str, Any]:
    return {"action": "store_true", "help": summary}


OPTIONS: dict[str, dict[str, Any]] = {
    "cli": {
        "action": "append",
        "metavar": "SPEC",
        "help": "claude, codex@0.162.1, grok@latest, codex@A..B or claude=/path; may be repeated"
        " (default: the three pinned builds)",
    },
    "via": {
        "type": str.lower,
        "choices": ("dispatch", "terminal", "bare"),
        "help": "run only this route; a scenario file named as a path is sent through it",
    },
    "live": _flag("use the vendors' models, with the keys in the environment"),
    "endpoint": {
        "type": _url,
        "metavar": "URL",
        "help": "with --live, use this gateway or local server; its key is $CLIVET_ENDPOINT_KEY",
    },
    "model": {"type": _word, "metavar": "ID", "help": "with --live, start sessions on this model"},
    "label": {
        "type": _word,
        "metavar": "NAME",
        "help": "what the evidence calls the endpoint, whose address it never holds",
    },
    "token-budget": {
        "type": _positive,
        "metavar": "N",
        "help": f"with --live, stop at this many tokens (default: {DEFAULT_TOKEN_BUDGET})",
    },
    "unconfined": _flag("with --live, let the model act outside a file sandbox"),
    "repeat": {"type": _positive, "metavar": "N", "help": "run each cell N times"},
    "missing": _flag("run only the cells that have no current verdict in the evidence"),
    "no-controls": _flag("skip the controls; a passing cell is then unproven"),
    "slow": _flag("also run the claims that need `slow`"),
    "evidence": {"metavar": "DIR", "help": "where records go (default: .clivet/evidence)"},
    "keep": _flag("keep each lab, and say where it is"),
}

LIVE = ("live", "endpoint", "model", "label", "token-budget", "unconfined")
"""`--live`, and the options that go with it."""


def words(args: argparse.Namespace, names: Iterable[str], prefix: str = "--") -> list[str]:
    """The named options of `args`, as a command line gives them."""
    found = []
    for name in names:
        value = getattr(args, name.replace("-", "_"))
        if value is True:
            found.append(f"{prefix}{name}")
        elif value:
            values = value if isinstance(value, list) else [value]
            found += [f"{prefix}{name}={each}" for each in values]
    return found
