"""A CLI that someone else ships, installed beside clivet."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.scenario.project import Project, install

ECHO = """
    claim: The model's answer is logged.
    vars: {answer: Hello}
    model: [{say: "{{ answer }}"}]
    steps:
      - run: {name: once, argv: ["{{ cli }}", Hi]}
    expect:
      - {id: logged, log: {task: once, kind: assistant, contains: Hello}}
    controls:
      - {set: {answer: Goodbye}, breaks: logged}
"""


@pytest.mark.real_cli
def test_it_is_picked_up_and_changes_no_claim(tmp_path):
    python, _ = install(tmp_path / "venv")
    project = Project(tmp_path / "project", {"mine/echo.yaml": ECHO}, python=python)

    def cells():
        code, output = project.run("clivet", "run", "--missing", "--", "--co", "-n0")
        assert code == 0, output
        return [line for line in output.splitlines() if "::" in line]

    shutil.copytree(
        Path(__file__).parents[2] / "reports/evidence", project.folder / ".clivet/evidence"
    )
    before = cells()
    package = Path(__file__).with_name("parrot")
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-deps", package], check=True)
    assert before
    assert cells() == before

    parrot = shutil.which("parrot", path=python.parent)
    code, output = project.run("clivet", "run", "mine", f"--cli=parrot={parrot}")
    assert (code, project.results()["echo"].outcome) == (0, "holds"), output

    (home := project.folder / "home/.parrot").mkdir(parents=True)
    (home / "s1.jsonl").write_text('{"kind": "user", "text": "Hi"}\n', encoding="utf-8")
    listed = project.run("clivet_runtime.commands", "sessions", "list", "--json")[1]
    assert [(row["cli"], row["id"]) for row in map(json.loads, listed.splitlines())] == [
        ("parrot", "s1")
    ]
