"""clivet as a wheel, installed outside the checkout and run in an empty folder."""

from tests.sabotage import BREAKS
from tests.scenario.project import Project, install

STOP = "scenarios/lifecycle/stop.yaml"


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

    with BREAKS["skip-the-sweep"].made_in(site):
        code, output = project.run("clivet", "run", STOP, "--cli=codex")
    assert (code, project.results()["stop"].outcome) == (1, "fails"), output
    assert 'check "stopped" failed\n  wanted nothing to pass gate work; it passed' in output
