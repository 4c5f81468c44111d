"""clivet in a project that has folders, settings and tests of its own."""

import os

import pytest

from clivet import locations
from clivet.commands import main
from clivet.errors import UsageError
from tests.scenario.project import Project
from tests.scenario.test_command import QUICK

PROBE = """
    import pytest
    from helpers import ONE

    @pytest.mark.claim("probe", "x", controls={"set": {"value": 0}, "breaks": "one"})
    def test_it(lab, check, offset, value=ONE):
        lab.run("claude", "--version")
        check("one", value + offset == 1)
"""


def test_a_run_from_a_subfolder_is_the_projects_and_ignores_its_test_settings(tmp_path, pinned):
    pinned("claude")
    files = {
        "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "--cov=app -m unit"',
        "conftest.py": "import the_app",
        "tests/conftest.py": "import the_app",
        "tests/test_app.py": "import the_app",
        "probes/conftest.py": "import pytest\n@pytest.fixture\ndef offset(): return 0",
        "probes/helpers.py": "ONE = 1",
        "probes/sums.py": PROBE,
        "scenarios/quick.yaml": QUICK,
    }
    project = Project(tmp_path, files)
    code, output = Project(tmp_path / "tests").run("clivet", "run", "--cli=claude", "..")
    assert code == 0, output
    assert {r.path: r.outcome for r in project.results().values()} == {
        "probes/sums.py::test_it": "holds",
        "scenarios/quick.yaml": "holds",
    }


def test_report_finds_the_projects_evidence_from_a_subfolder(tmp_path, monkeypatch, capsys):
    Project(tmp_path, {"scenarios/deep/quick.yaml": QUICK, ".clivet/evidence/a.json": "{"})
    monkeypatch.chdir(tmp_path / "scenarios/deep")
    assert locations.choose([]) == [str(tmp_path / "scenarios")]
    assert main(["report"]) == 2
    assert "a.json: damaged record" in capsys.readouterr().err


def test_claims_in_a_folder_above_that_is_no_project_are_not_run(tmp_path):
    Project(tmp_path, {"scenarios/quick.yaml": QUICK, "empty/.keep": ""})
    assert locations.project(tmp_path / "empty") == tmp_path / "empty"


@pytest.mark.parametrize(
    ("files", "named", "said"),
    [
        ({}, ["scenarios/quik.yaml"], "did you mean scenarios.quick.yaml"),
        ({}, [""], "a path is empty"),
        ({"pyproject.toml": '[tool.clivet]\npath = "checks"'}, [], "did you mean paths"),
    ],
)
def test_a_wrong_path_is_refused_with_the_likely_fix(tmp_path, monkeypatch, files, named, said):
    Project(tmp_path, {"scenarios/quick.yaml": QUICK, **files})
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=said):
        locations.choose(named)


def test_a_claim_that_would_be_passed_over_in_silence_is_refused(tmp_path):
    files = {
        "probes/test_p.py": PROBE.replace("test_it", "shows_it"),
        "probes/helpers.py": "ONE = 1",
        "scenarios/plural.yaml": QUICK.replace("claim:", "claims:").replace("steps:", "step:"),
        "scenarios/hasty.yaml": "claim: x\nsteps: {spawn: {name: a, prompt: p}}\n"
        "expect: {file: {path: made, exists: false}}",
    }
    code, output = Project(tmp_path, files).run("clivet", "list")
    assert code == 2
    assert "probes/test_p.py:4:1: pytest would skip this probe; name it test_shows_it" in output
    assert 'plural.yaml:1:1: unknown key "claims"; did you mean "claim"?' in output
    assert 'hasty.yaml:2:8: the checks would not wait for a; add the step "wait: a"' in output


def test_under_pytest_a_projects_tests_keep_their_fixtures_and_probes_get_ours(tmp_path, pinned):
    pinned("claude")
    files = {
        "conftest.py": """
            import pytest

            @pytest.fixture(scope="session", params=["small", "large"])
            def model(request): return request.param

            @pytest.fixture(scope="session")
            def build(model): return f"a {model} build"
        """,
        "probes/test_probe.py": """
            import pytest

            @pytest.mark.claim("probe", "x")
            def test_it(lab, check, build, model):
                lab.run(build.cli, "--version")
                check("ours", (build.cli, model.requests) == ("claude", []))
        """,
        "tests/test_app.py": "def test_app(build, model): assert build == f'a {model} build'",
    }
    code, output = Project(tmp_path, files).run("pytest", "--cli=claude")
    assert (code, "3 passed" in output) == (0, True), output


@pytest.mark.skipif(os.name == "nt", reason="the binary is a shell script")
def test_a_named_binary_that_has_changed_has_no_current_verdict(tmp_path):
    project, binary = Project(tmp_path, {"scenarios/quick.yaml": QUICK}), tmp_path / "mine"
    codes = []
    for patch in ("first", "first", "second"):
        binary.write_text(f"#!/bin/sh\necho 9.9.9 {patch}\n", encoding="utf-8")
        binary.chmod(0o755)
        codes.append(project.run("clivet", "run", f"--cli=claude={binary}", "--missing")[0])
    assert codes == [0, 5, 0]


def test_a_run_that_stops_at_its_first_failure_exits_1_with_workers_too(tmp_path, pinned):
    pinned("claude")
    project = Project(tmp_path, {"scenarios/a.yaml": QUICK.replace("code: 0", "code: 3")})
    code, output = project.run("clivet", "run", "--cli=claude", "--", "-x", "-n2")
    assert code == 1, output


def test_a_cell_that_pytest_only_sets_up_gets_no_verdict(tmp_path, pinned):
    pinned("claude")
    project = Project(tmp_path, {"scenarios/quick.yaml": QUICK})
    _, output = project.run("pytest", "--cli=claude", "--no-controls", "--setup-only")
    assert project.results()["quick"].outcome == "not-run", output
