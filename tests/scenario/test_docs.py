"""The scenario reference says what the code does."""

import re
from pathlib import Path

from clivet.commands.schema import json_schema
from clivet.options import OPTIONS
from tests.scenario.project import Project

PAGE = (Path(__file__).parents[2] / "docs" / "scenarios.md").read_text(encoding="utf-8")


def test_its_examples_hold(tmp_path, pinned):
    pinned("claude")
    examples = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
    project = Project(tmp_path, {f"scenarios/{n}.yaml": text for n, text in enumerate(examples)})
    code, output = project.run("clivet", "run", "--cli", "claude")
    outcomes = [result.outcome for result in project.results().values()]
    assert (code, outcomes) == (0, ["holds"] * 3), output


def test_it_names_every_key_and_option():
    schema = json_schema()
    keys = {key for part in (schema, *schema["$defs"].values()) for key in part["properties"]}
    code = " ".join(re.findall(r"```.*?```|``.*?``|`.*?`", PAGE, re.DOTALL))
    assert (keys | set(OPTIONS)) - set(re.findall(r"[\w-]+", code.replace("--", " "))) == set()
