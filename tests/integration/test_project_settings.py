"""`[tool.clivet]`."""

import os

import pytest

from clivet import clis, locations
from clivet.errors import UsageError
from tests.scenario.project import Project


def settle(folder, monkeypatch, table):
    Project(folder, {"pyproject.toml": f"\ufeff[tool.clivet]\r\n{table}", "src/a.py": ""})
    monkeypatch.chdir(folder / "src")


def test_a_project_selects_bundled_claims_and_builds(tmp_path, monkeypatch):
    settle(
        tmp_path, monkeypatch, 'claims = ["my-hook", "claude-api-error"]\nclis = "codex@0.162.1"'
    )
    scenario, probe = locations.choose([])
    assert scenario.endswith("my-hook.yaml") and "::test_" in probe
    assert list(clis.chosen(tmp_path / "src")) == ["codex@0.162.1"]


@pytest.mark.parametrize(
    ("table", "said"), [('claims = ["my-hok"]', "did you mean my-hook"), ("clis = 3", "of strings")]
)
def test_a_mistake_is_named(tmp_path, monkeypatch, table, said):
    settle(tmp_path, monkeypatch, table)
    with pytest.raises(UsageError, match=said):
        locations.choose([])


@pytest.mark.skipif(os.name == "nt", reason="it has no sticky folders")
def test_a_file_in_a_shared_folder_above_is_not_the_projects(tmp_path, monkeypatch):
    settle(tmp_path, monkeypatch, 'clis = "codex"')
    tmp_path.chmod(0o1777)
    assert clis.chosen(tmp_path / "src") == clis.defaults()
