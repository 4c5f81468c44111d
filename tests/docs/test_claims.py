"""The manual's scenarios, probes and `clivet` commands."""

import re
import shlex

from clivet.commands import parse
from clivet.commands.schema import json_schema
from clivet.deadline import Deadline
from clivet.options import OPTIONS
from clivet_reports.notes import load_notes
from tests.docs.pages import ROOT, commands, examples
from tests.scenario.project import Project

PAGE = "".join((ROOT / f"docs/{name}.md").read_text("utf-8") for name in ("scenarios", "mcp"))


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
    Project(tmp_path, {"note.yaml": examples("docs/report.md", "yaml")[0]})
    assert [note.id for note in load_notes(tmp_path)] == ["my-extension-wakes"]


def test_a_project_is_started_run_and_published(tmp_path, pinned):
    pinned("claude"), pinned("codex"), pinned("grok")
    project = Project(tmp_path, {"docs/tested-versions.md": examples("docs/report.md", "md")[0]})
    lines = commands("docs/nightly.md", "sh", "clivet init")
    lines += commands("docs/report.md", "sh", "clivet report")
    for line in lines:
        code, output = project.run(*shlex.split(line, comments=True))
        assert code == 0, f"{line}\n{output}"
    assert [result.outcome for record in project.records() for result in record.results] == [
        "holds"
    ] * 3
    for page in ("docs/tested-versions.md", "tested-versions.html"):
        assert pinned("grok").version in (tmp_path / page).read_text(encoding="utf-8")


def test_the_terminal_example_passes_its_check(make_lab):
    lab, checks = make_lab("codex"), []
    names = {"lab": lab, "build": lab.builds["codex"], "deadline": Deadline(120)}
    (example,) = examples("docs/terminal.md", "python")
    exec(example, names | {"check": lambda name, passed, _: checks.append((name, passed))})
    assert checks == [("verbatim", True)]


def test_its_command_lines_are_accepted():
    """Also those that need other versions or machines, and so are not run here."""
    text = "\n".join(
        examples("README.md", "sh")
        + examples("docs/evidence.md", "sh")
        + examples("docs/report.md", "sh")
    )
    lines = re.findall(r"(?m)^clivet (.*)", text.replace("\\\n", " "))
    assert len(lines) > 10
    for line in lines:
        words = shlex.split(line, comments=True)
        assert parse(words).handler.__module__ == f"clivet.commands.{words[0]}"


def test_it_names_every_key_and_option():
    schema = json_schema()
    keys = {key for part in (schema, *schema["$defs"].values()) for key in part["properties"]}
    code = " ".join(re.findall(r"```.*?```|``.*?``|`.*?`", PAGE, re.DOTALL))
    assert (keys | set(OPTIONS)) - set(re.findall(r"[\w-]+", code.replace("--", " "))) == set()
