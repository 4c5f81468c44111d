"""Tells scenarios from a project's other YAML files without loading a parser."""

import re
from pathlib import Path

SUFFIXES = (".yaml", ".yml")

_HEAD_BYTES = 1 << 20
_KEY = re.compile(r"""^( *)["']?([\w-]+)["']? *:""", re.MULTILINE)
_FLOW_KEY = re.compile(r"""[{,]\s*["']?(claim|steps|expect)["']?\s*:""")


def is_scenario(path: Path) -> bool:
    """Any two of the three main keys will do, so that a misspelt third is reported."""
    try:
        with path.open("rb") as file:
            # The keys are ASCII, so this finds them whatever the encoding or byte-order mark.
            text = file.read(_HEAD_BYTES).replace(b"\0", b"").decode("ascii", "ignore").lower()
    except OSError:
        return False
    text = text.replace("\r", "\n")
    keys = _KEY.findall(text)
    top = {key for indent, key in keys if indent == keys[0][0]}
    if text.lstrip("-\n ").startswith("{"):
        top = set(_FLOW_KEY.findall(text))
    return len(top & {"claim", "steps", "expect"}) >= 2
