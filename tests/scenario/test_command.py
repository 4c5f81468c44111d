"""`clivet run`, `list` and `schema`, and the same jobs under plain pytest."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from clivet import locations
from clivet.commands import main
from tests.scenario.project import Project

QUICK = """
    claim: A command can exit 0.
    vars: {code: 0}
    steps: [{run: {name: r, argv: [sh, -c, "{{ cli }} --version; exit {{ code }}"]}}]
    expect: [{id: ok, output: {of: r, exit: 0}}]
    controls: [{set: {code: 1}, breaks: ok}]
"""


@pytest.fixture(autouse=True)
def _cached(pinned):
    pinned("claude")


def test_plain_pytest_does_the_same_job_and_missing_skips_what_it_settled(tmp_path):
    steer = (locations.catalogue() / "scenarios/lifecycle/steer.yaml").read_text(encoding="utf-8")
    project = Project(tmp_path, {"scenarios/steer.yml": steer, "scenarios/data.yaml": "a: 1"})
    code, output = project.run("pytest", "scenarios", "--cli", "claude")
    assert (code, project.results()["steer"].outcome) == (0, "holds"), output
    assert "steer  dispatch  holds" in output

    code, output = project.run("clivet", "run", "--cli", "claude", "--missing")
    assert code == 5
    assert "no cell ran" in output
    assert len(project.records()) == 1


@pytest.mark.parametrize("workers", ["-n0", "-n1"])
def test_one_broken_file_stops_the_run_before_any_cell(tmp_path, workers):
    probe = (
        "import pytest\n@pytest.mark.claim('p', 'x', controls={'set': {'y': 1}, 'breaks': 'z'})\n"
    )
    files = {
        "scenarios/a/quick.yaml": QUICK,
        "scenarios/b/quick.yaml": QUICK,
        "scenarios/broken.yaml": QUICK.replace("expect:", "expct:"),
        "probes/test_p.py": probe + "def test_p(check): check('a', True)",
        "probes/test_q.py": "import pytest\n@pytest.mark.claim('q', 'x', matrix={'y': []})\n"
        "def test_q(check, y=1): check('a', False)",
    }
    project = Project(tmp_path, files)
    code, output = project.run("clivet", "run", "--cli", "claude", "--", workers)
    assert (code, project.records()) == (2, []), output
    assert 'scenarios/broken.yaml:4:1: unknown key "expct"; did you mean "expect"?' in output
    assert 'b/quick.yaml:1:1: the id "quick" is already that of scenarios/a/quick.yaml' in output
    assert 'probes/test_p.py:2:1: no parameter with a default is named "y"' in output
    assert 'probes/test_p.py:2:1: no check has the id "z"' in output
    assert "probes/test_q.py:2:1: y cannot be empty" in output
    assert "Traceback" not in output


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (["-k", "nothing"], 5, "no cell ran"),
        (["--cli", "clade"], 2, "unknown CLI 'clade'"),
        (["nowhere.yaml"], 2, "there is no file or folder nowhere.yaml"),
        (["--repeat", "0"], 2, "from 1 up"),
    ],
)
def test_exit_codes(tmp_path, words, code, said):
    result = Project(tmp_path, {"scenarios/quick.yaml": QUICK}).run("clivet", "run", *words)
    assert (result[0], said in result[1]) == (code, True), result[1]


@pytest.mark.skipif(sys.platform == "win32", reason="uses process groups and a FIFO")
@pytest.mark.parametrize("workers", ["-n0", "-n1"])
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_keeps_the_results_so_far_and_leaves_nothing(tmp_path, workers, name):
    os.mkfifo(bell := tmp_path / "bell")
    stuck = f"""
        claim: It never ends.
        timeout: 600
        steps:
          - spawn: {{name: child, tier: full, prompt: "Please run `{{{{ gate('work') }}}}`."}}
          - reach: work
          - run: {{name: ring, argv: [sh, -c, "echo $HOME > {bell}"]}}
          - wait: child
        expect: [{{gate: {{name: work, passed: true}}}}]
    """
    project = Project(tmp_path, {"scenarios/a.yaml": QUICK, "scenarios/b.yaml": stuck})
    usual = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests may run under nohup.
    run = project.start("clivet", "run", "--cli=claude", "--", workers, process_group=0)
    signal.signal(signal.SIGHUP, usual)
    with run:
        lab_home = bell.read_text(encoding="utf-8").strip()
        started = psutil.Process(run.pid).children(recursive=True)
        assert any("head" in process.name() for process in started)
        os.killpg(run.pid, getattr(signal, name))
        output = run.communicate(timeout=120)[0]
    assert run.returncode == 130, output
    assert {name: result.outcome for name, result in project.results().items()} == {"a": "holds"}
    assert [p for p in started if p.is_running() and p.status() != psutil.STATUS_ZOMBIE] == []
    assert not os.path.exists(lab_home)


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
@pytest.mark.parametrize("fate", ["exit 3", "touch hung; cat >/dev/null"], ids=["dies", "hangs"])
def test_a_cli_that_gives_out_is_an_error_with_the_end_of_its_stderr(tmp_path, fate):
    wait = "{run: {name: r, argv: [sh, -c, 'until [ -e hung ]; do sleep 0.01; done']}}, "
    steps = f"{wait if 'hung' in fate else ''}{{wait: c, timeout: {0.3 if 'hung' in fate else 30}}}"
    files = {
        "cli": f'#!/bin/sh\n[ "$1" = --version ] && exec echo 9.9.9\necho no memory >&2\n{fate}\n',
        "scenarios/s.yaml": f"claim: x\nsteps: [{{spawn: {{name: c, prompt: p}}}}, {steps}]\n"
        "expect: [{file: {path: a}}]",
    }
    project = Project(tmp_path, files)
    (tmp_path / "cli").chmod(0o755)
    code, output = project.run("clivet", "run", "--cli", "claude=cli")
    assert (code, project.results()["s"].outcome) == (1, "error")
    assert "no memory" in output


def test_a_worker_elsewhere_finds_the_claims_itself_and_sends_back_the_results(tmp_path):
    here = Project(tmp_path / "here", {"scenarios/quick.yaml": QUICK})
    there = Project(tmp_path / "there", {"scenarios/quick.yaml": QUICK})
    worker = ["--dist=load", f"--tx=popen//chdir={there.folder}"]
    paths = ["scenarios", "scenarios/permissions/read-tier.yaml"]
    code, output = here.run("clivet", "run", *paths, "--cli=claude", "--", *worker)
    assert code == 0, output
    assert {r.path: r.outcome for r in here.results().values()} == {
        "scenarios/quick.yaml": "holds",
        "scenarios/permissions/read-tier.yaml": "holds",
    }
    assert there.records() == []


def test_a_project_without_claims_is_left_alone(tmp_path):
    files = {
        "conftest.py": "def pytest_addoption(parser): parser.addoption('--live', type=int)",
        "ci.yaml": "steps: [a]",
        "test_own.py": """
            import sys

            def test_own(request):
                assert request.config.option.live == 7
                loaded = {name for name in sys.modules if name.startswith("clivet")}
                assert loaded == {"clivet", "clivet.options", "clivet.plugin", "clivet.sniff"}
        """,
    }
    code, output = Project(tmp_path, files).run("pytest", "--live", "7")
    assert (code, "1 passed" in output) == (0, True), output
    assert not (tmp_path / ".clivet").exists()


def test_list_follows_the_projects_configuration(tmp_path):
    files = {"pyproject.toml": '[tool.clivet]\npaths = ["checks"]', "checks/quick.yaml": QUICK}
    code, output = Project(tmp_path, files).run("clivet", "list", "--json")
    listed = json.loads(output)
    assert (code, listed["id"], listed["path"]) == (0, "quick", "checks/quick.yaml")


def test_the_schema_names_every_key_as_it_is_written(capsys):
    assert main(["schema"]) == 0
    schema = json.loads(capsys.readouterr().out)
    assert schema["required"] == ["claim", "steps"]
    assert {"with", "controls", "model"} <= set(schema["properties"])
    assert "as" in schema["$defs"]["Spawn"]["properties"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has another error for it")
def test_a_reader_that_leaves_early_causes_no_traceback(tmp_path):
    project = Project(tmp_path)
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as nobody:
        command = [sys.executable, "-m", "clivet", "schema"]
        done = subprocess.run(command, env=project.env, stdout=nobody, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (141, b"")
