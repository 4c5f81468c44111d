"""What tells of the machine or its user stays out of the evidence."""

import pytest

from clivet import privacy


@pytest.fixture(autouse=True)
def _someone(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "alice"))
    monkeypatch.setenv("LOGNAME", "alice")
    privacy._personal.cache_clear()
    yield
    privacy._personal.cache_clear()


def test_the_home_and_the_user_are_named_by_their_role(tmp_path):
    home = (tmp_path / "alice").as_posix()
    text = f"-I{home}/lib\\n{home} -rw-r--r-- alice alice, no malice"
    assert privacy.impersonal(text) == "-I[home]/lib\\n[home] -rw-r--r-- [user] [user], no malice"


def test_a_user_name_that_is_an_ordinary_word_is_left(monkeypatch):
    monkeypatch.setenv("LOGNAME", "root")
    assert privacy.impersonal("the project's root") == "the project's root"
