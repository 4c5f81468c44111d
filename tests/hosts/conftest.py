import pytest

from clivet_runtime import commands
from tests.daemon.conftest import rig  # noqa: F401


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home, in an environment that names no session."""
    monkeypatch.setattr("os.environ", {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)})
    return tmp_path


@pytest.fixture
def dispatch(home, capsys):
    """Runs the command in this process, and returns its exit code, output and errors."""

    def run(*argv):
        code = commands.main(list(argv))
        return code, *capsys.readouterr()

    return run
