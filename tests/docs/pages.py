"""The examples in the manual, as they are printed."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def examples(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    found = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    assert found, f"{page} has no {language} example"
    return found


def commands(page, language, containing):
    """The command lines of the one example that holds the text."""
    (example,) = [each for each in examples(page, language) if containing in each]
    lines = example.replace("\\\n", " ").splitlines()
    return [line[2:] for line in lines if line.startswith("$ ")] if language == "console" else lines
