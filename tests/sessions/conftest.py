import os

import pytest

from tests.sessions.homes import LATEST, User, copy_home, story


@pytest.fixture
def user(tmp_path, monkeypatch, capsys):
    for name in set(os.environ) - {"SYSTEMROOT", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return User(tmp_path / "user", capsys)


@pytest.fixture
def session(each_cli, tmp_path):
    """A copy of the recorded story that a test may change."""
    return story(copy_home(LATEST[each_cli], tmp_path / "home"))
