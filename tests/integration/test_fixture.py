"""The `agent_lab` fixture in a user's own pytest run, and the tutorial."""

import os
import shlex
import subprocess
import sys

import pytest

from tests.docs.pages import ROOT, commands, examples
from tests.scenario.project import CHECKOUT, Project

TESTS = """
    import os, subprocess, pytest

    def test_wrong(agent_lab):
        assert agent_lab.ask("Please run `echo teapots`.") == "kettles"

    def test_right(agent_lab):
        assert os.environ["HOME"] == str(agent_lab.home) and "GH_TOKEN" not in os.environ
        subprocess.run(["grok", "-p", "Hello."], cwd=agent_lab.work, check=True)
        assert [event.kind for event in agent_lab.events] == ["user", "assistant", "turn_end"]

    def test_idle(agent_lab):
        assert agent_lab.cli == "grok"

    @pytest.mark.agent_lab("claude")
    def test_another_cli(agent_lab):
        raise AssertionError

    def test_plain():
        assert os.environ["GH_TOKEN"] == "mine"
"""


def test_ordinary_tests_run_on_the_build_and_go_on_record(tmp_path, pinned):
    build = pinned("grok")
    project = Project(tmp_path, {"test_mine.py": TESTS})
    project.env["GH_TOKEN"] = "mine"
    code, output = project.run("pytest", "--cli", "grok", "--evidence", ".clivet/evidence")
    assert code == 1 and "1 failed, 3 passed, 1 skipped" in output, output
    assert "request 2 to" in output and "turn_end completed" in output
    assert f"test_idle[grok-{build.version}] never started" in output
    outcomes = {id.partition("::")[2]: r.outcome for id, r in project.results().items()}
    assert outcomes == {"test_wrong": "fails", "test_right": "holds", "test_idle": "not-run"}
    assert {result.basis for result in project.results().values()} == {"test"}


def test_it_costs_nothing_until_a_test_asks_for_it(tmp_path):
    test = "import sys\ndef test_it(): assert not {'clivet.lab', 'psutil'} & sys.modules.keys()"
    code, output = Project(tmp_path, {"test_it.py": test}).run("pytest")
    assert code == 0, output


@pytest.mark.real_cli
def test_the_tutorial_ends_in_a_test_that_passes_and_can_fail(tmp_path):
    guard, test = examples("docs/tutorial.md", "python")
    project = Project(tmp_path / "project", {"guard.py": guard, "test_guard.py": test})
    # The dependencies are borrowed from this environment.
    (install,) = commands("docs/tutorial.md", "sh", "pip install")
    quick = ["--no-deps", "--no-compile", "--target", tmp_path / "site"]
    words = [word.replace("$CLIVET", str(CHECKOUT)) for word in shlex.split(install)[1:]]
    subprocess.run([sys.executable, *words, *quick], check=True, capture_output=True)
    project.env["PYTHONPATH"] = str(tmp_path / "site")

    (line,) = commands("docs/tutorial.md", "sh", "pytest")
    words = shlex.split(line)[2:]
    subprocess.run([sys.executable, "-m", "clivet", "install", *words[3::2]], check=True)
    code, output = project.run(*words)
    shown = [block.splitlines() for block in examples("docs/tutorial.md", "text")]
    assert code == 0 and all(each in output for each in shown[0]), output

    Project(project.folder, {"guard.py": guard.replace("exit(2)", "exit(0)")})
    code, output = project.run(*words[:-2])
    assert code == 1 and all(each in output for each in shown[1]), output


@pytest.mark.real_cli
@pytest.mark.skipif(not os.environ.get("CLIVET_TEST_SDKS"), reason="it downloads about 1 GB")
def test_the_examples_pass_with_the_vendors_sdks(tmp_path):
    examples = (ROOT / "examples").copy(tmp_path / "examples")
    python, typescript = Project(examples / "sdk-python"), Project(examples / "sdk-typescript")
    wheels = ["--only-binary", ":all:", "--target", tmp_path / "site", "-r", "requirements.txt"]
    subprocess.run([sys.executable, "-m", "pip", "install", *wheels], cwd=python.folder, check=True)
    subprocess.run(["npm", "install", "--ignore-scripts"], cwd=typescript.folder, check=True)
    bundled = [p for name in ("claude", "codex") for p in tmp_path.rglob(name) if p.is_file()]
    assert len(bundled) >= 4
    for copy in bundled:
        copy.chmod(0o644)

    python.env["PYTHONPATH"] = str(tmp_path / "site")
    code, output = python.run("pytest")
    assert code == 0 and "2 passed" in output, output
    both = ["--cli=claude", "--cli=codex", "--model=rules.yaml"]
    code, output = typescript.run("clivet", "exec", *both, "--", "npm", "test")
    assert code == 0 and output.count("passed, 1 model request") == 2, output
