"""clivet as a wheel, installed outside the checkout and run in an empty folder."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from tests.scenario.project import Project

CHECKOUT = Path(__file__).parents[2]
STOP = "scenarios/lifecycle/stop.yaml"


def install(folder):
    """The dependencies are borrowed, without the editable install's own path entries."""
    venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    python = Path(paths["scripts"], Path(sys.executable).name)
    command = [python, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", CHECKOUT]
    subprocess.run(command, check=True, capture_output=True)
    site = Path(paths["purelib"])
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    return python, site


def sabotage(file, old, new):
    source = file.read_text(encoding="utf-8")
    assert old in source
    file.write_text(source.replace(old, new), encoding="utf-8")


def test_the_bundled_claims_run_from_a_wheel_and_catch_a_broken_clean_up(tmp_path, pinned):
    pinned("codex")
    python, site = install(tmp_path / "venv")
    (empty := tmp_path / "empty").mkdir()
    project = Project(empty, python=python)

    chosen = "stop.yaml or codex-user-message-item"
    code, output = project.run("clivet", "run", "--cli=codex", "-k", chosen, "--", "-n0")
    results = project.results()
    assert code == 0, output
    assert (results["stop"].outcome, results["stop"].path) == ("holds", STOP)
    assert results["codex-user-message-item"].outcome == "holds"
    assert [path.name for path in empty.iterdir()] == [".clivet"]

    # The daemon ends whatever a driver leaves, so both have to go for the command to survive.
    runtime = site / "clivet_runtime"
    sabotage(runtime / "agents/codex/driver.py", "thread/backgroundTerminals/clean", "thread/read")
    sabotage(
        runtime / "system/tree.py",
        "        if not self._ended.done():",
        "        return 0\n        if False:",
    )
    code, output = project.run("clivet", "run", STOP, "--cli=codex")
    assert (code, project.results()["stop"].outcome) == (1, "fails"), output
    assert 'check "stopped" failed\n  wanted nothing to pass gate work; it passed' in output
