"""`clivet run` forks its workers. They must behave as those of pytest-xdist do."""

import os
import sys

import psutil
import pytest

from tests.scenario.project import Project
from tests.system.helpers import survivors

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks them")

PROBE = """
    import atexit, os, pathlib, pytest

    @pytest.mark.claim("{name}", "x")
    def test_it(check):
        {body}
        check("fine", True)
"""


def probes(**bodies):
    return {f"probes/test_{n}.py": PROBE.format(name=n, body=body) for n, body in bodies.items()}


@pytest.fixture(autouse=True)
def _cached(pinned):
    pinned("grok")


def test_a_worker_has_the_controllers_environment_and_exits_as_python_does(tmp_path):
    conftest = """
        import os

        def pytest_configure(config):
            if not hasattr(config, "workerinput"):
                os.environ["SHARED"] = "set-late"
    """
    note = "atexit.register(pathlib.Path('seen').write_text, os.environ['SHARED'])"
    project = Project(tmp_path, {"probes/conftest.py": conftest, **probes(a=note)})
    code, output = project.run("clivet", "run", "--cli=grok", "--", "-n2")
    assert code == 0, output
    assert (tmp_path / "seen").read_text(encoding="utf-8") == "set-late"


def test_a_worker_that_dies_is_reported_and_replaced(tmp_path):
    project = Project(tmp_path, probes(a="os._exit(9)", b="pass"))
    code, output = project.run("clivet", "run", "--cli=grok", "--", "-n1")
    assert (code, project.results()["b"].outcome) == (1, "unproven"), output
    assert "crashed while running" in output


def test_nothing_outlives_a_controller_that_is_killed(tmp_path):
    os.mkfifo(bell := tmp_path / "bell")
    project = Project(tmp_path, probes(a="open('bell').read()"))
    with project.start("clivet", "run", "--cli=grok", "--", "-n2") as run, bell.open("wb"):
        started = psutil.Process(run.pid).children(recursive=True)
        run.kill()
    assert len(started) == 4  # The template, two workers and the nursery.
    assert survivors(started) == []
