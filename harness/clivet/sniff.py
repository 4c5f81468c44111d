"""Tells scenarios and probes from a project's other files without loading a parser."""

import re
from pathlib import Path

SUFFIXES = (".yaml", ".yml")

_HEAD_BYTES = 1 << 20
_KEY = re.compile(r"""^( *)["']?([\w-]+)["']? *:""", re.MULTILINE)
_FLOW_KEY = re.compile(r"""[{,]\s*["']?(claims?|steps?|expects?)["']?\s*:""")


def count_claims(path: Path) -> int:
    if path.suffix == ".py":
        return _head(path).count(b"mark.claim")
    return int(path.suffix.lower() in SUFFIXES and is_scenario(path))


def is_scenario(path: Path) -> bool:
    """Any two of the three main keys will do, so that a misspelt third is reported."""
    # The keys are ASCII, so this finds them whatever the encoding or byte-order mark.
    text = _head(path).replace(b"\0", b"").decode("ascii", "ignore").lower().replace("\r", "\n")
    keys = _KEY.findall(text)
    top = {key for indent, key in keys if indent == keys[0][0]}
    if text.lstrip("-\n ").startswith("{"):
        top = set(_FLOW_KEY.findall(text))
    return len({key.removesuffix("s") for key in top} & {"claim", "step", "expect"}) >= 2


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_HEAD_BYTES)
    except OSError:
        return b""
