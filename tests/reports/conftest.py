import pytest

from clivet.commands import main


@pytest.fixture
def clivet(tmp_path, monkeypatch, capsysbinary):
    """Runs a command in an empty folder, and returns its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        code = main([str(argument) for argument in arguments])
        captured = capsysbinary.readouterr()
        return code, captured.out.decode("utf-8"), captured.err.decode("utf-8")

    return call


@pytest.fixture
def evidence(tmp_path):
    return tmp_path / ".clivet" / "evidence"
