"""The manual says what the code does."""

import re
import shlex
from pathlib import Path

from clivet import commands
from clivet.commands.schema import json_schema
from clivet.options import OPTIONS
from clivet_reports.notes import load_notes
from tests.scenario.project import Project

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/scenarios.md").read_text(encoding="utf-8")


def examples(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    found = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    assert found, f"{page} has no {language} example"
    return found


def test_its_examples_hold(tmp_path, pinned):
    """On one CLI each, as the catalogue has the like of them on all three."""
    pinned("claude"), pinned("codex")
    scenarios = examples("README.md", "yaml") + examples("docs/scenarios.md", "yaml")
    files = {f"scenarios/{n}.yaml": text for n, text in enumerate(scenarios)}
    probes = examples("docs/probes.md", "python")
    files |= {f"probes/test_{n}.py": text for n, text in enumerate(probes)}
    project = Project(tmp_path, files)
    code, output = project.run("clivet", "run", "-k", "(yaml and claude) or (probes and codex)")
    outcomes = [result.outcome for result in project.results().values()]
    assert (code, outcomes) == (0, ["holds"] * len(files)), output


def test_its_note_can_be_read(tmp_path):
    Project(tmp_path, {"note.yaml": examples("docs/evidence.md", "yaml")[0]})
    assert [note.id for note in load_notes(tmp_path)] == ["my-extension-wakes"]


def test_its_command_lines_are_accepted():
    text = "\n".join(examples("README.md", "sh") + examples("docs/evidence.md", "sh"))
    lines = re.findall(r"(?m)^clivet (.*)", text.replace("\\\n", " "))
    assert len(lines) > 10
    for line in lines:
        assert commands.parse(shlex.split(line, comments=True))


def test_it_names_every_key_and_option():
    schema = json_schema()
    keys = {key for part in (schema, *schema["$defs"].values()) for key in part["properties"]}
    code = " ".join(re.findall(r"```.*?```|``.*?``|`.*?`", PAGE, re.DOTALL))
    assert (keys | set(OPTIONS)) - set(re.findall(r"[\w-]+", code.replace("--", " "))) == set()
