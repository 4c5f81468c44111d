"""The user's own software is part of a cell, and their secrets are no part of it."""

import json
import os
import subprocess
import sys

import pytest

from clivet.plugin import software
from clivet_reports import report, store
from clivet_reports.render import render
from tests.scenario.project import Project

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the programs are scripts")

FILES = {
    "pyproject.toml": '[project]\nname = "mine"\nversion = "1.3.0"\n',
    "bin/my-tool": "#!/bin/sh\necho all is well\n",
    "scenarios/deploy.yaml": """
        claim: My tool works.
        clis: codex
        env: {DEPLOY_TARGET: made-up-from-env}
        vars: {password: made-up-from-vars}
        files: {project: {from: ..}}
        steps:
          - {id: tool, run: {name: tool, argv: [my-tool, "{{ password }}"]}}
          - run: {name: version, argv: [codex, --version]}
        expect: {id: worked, output: {of: tool, contains: all is well}}
        controls: {replace: {tool: {run: {name: tool, argv: pwd}}}, breaks: worked}
    """,
    "probes/test_mine.py": """
        import pytest

        @pytest.mark.claim("silent", "It says nothing.", clis=["codex"], timeout=300)
        def test_silent(raw, check):
            codex = raw()
            codex.prompt("Hello.")
            codex.wait("turn/completed")
            check("silent", False)
    """,
}
BROKEN = '#!/bin/sh\necho "$1 $DEPLOY_TARGET"; echo Authorization: Bearer made-up-from-output\n'


def test_my_own_break_is_mine_and_tells_no_secret(tmp_path, pinned):
    pinned("codex")
    top = tmp_path / "project"
    project = Project(top, FILES)
    project.env |= {"PATH": f"{top / 'bin'}:{project.env['PATH']}", "HOME": str(tmp_path / "home")}
    (top / "bin/my-tool").chmod(0o755)
    run = ["clivet", "run", "--cli", "codex", "--missing", "--evidence", "records"]
    quickly = ["--", "-n0", f"--junitxml={tmp_path / 'junit.xml'}"]
    project.run(*run, *quickly)
    project.run("clivet", "report", "--evidence", "records", "--out", "page.html")
    assert "no cell ran" in project.run(*run, *quickly)[1]

    (top / "bin/my-tool").write_text(BROKEN, encoding="utf-8")
    (top / "pyproject.toml").write_text(FILES["pyproject.toml"].replace("1.3", "1.4"), "utf-8")
    code, output = project.run(*run, *quickly)
    assert code == 1 and "[password] [DEPLOY_TARGET]" in output, output
    records = store.load(top / "records")
    page = render("report.md", report=report.build(records))
    assert "changed with your 1.4.0" in page and "flaky** on" not in page
    for file in (tmp_path / "junit.xml", *(top / "records").iterdir()):
        assert "made-up-from" not in file.read_text(encoding="utf-8")

    [silent] = (result for result in records[0].results if result.id == "silent")
    assert any("turn/completed" in event for event in silent.checks[0].events)
    assert any(event.startswith("log: assistant") for event in silent.checks[0].events)


@pytest.fixture
def reached(tmp_path, monkeypatch):
    """What a claim reaches in a project whose `bin` is on PATH, as a new process would find it."""
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    (tmp_path / "bin").mkdir()

    def call(text="", **named):
        for value in vars(software).values():
            if getattr(value, "__module__", None) == software.__name__ and callable(value):
                getattr(value, "cache_clear", lambda: None)()
        return software.reached(tmp_path, text, **named)

    yield call
    call()


def put(path, text, mode=0o755):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    path.chmod(mode)
    return path


def test_a_program_in_the_project_stands_for_its_tracked_code_but_not_its_pages(tmp_path, reached):
    put(tmp_path / "bin/my-tool", "#!/bin/sh\n")
    files = [put(tmp_path / name, "one") for name in ("README.md", "src/main.c")]
    for words in (["init"], ["add", "."]):
        subprocess.run(["git", *words], cwd=tmp_path, check=True, capture_output=True)
    assert reached("Please run `other`.", needs=["sh", "linux"], commands=["cat"]) == ()
    before = reached("Please run `my-tool`.")
    put(files[0], "two")
    assert reached("Please run `my-tool`.") == before != ()
    put(files[1], "two")
    assert reached("Please run `my-tool`.") != before


def test_a_stub_stands_for_the_npm_package_behind_it(tmp_path, reached):
    package = tmp_path / "node_modules" / "mine"
    put(package / "package.json", json.dumps({"version": "2.0.0", "bin": "bin/cli.js"}))
    (tmp_path / "bin/my-tool").symlink_to(put(package / "bin/cli.js", "#!/bin/sh\n"))
    [before] = reached(needs=["my-tool"])
    put(package / "lib/main.js", "changed")
    assert before.version == "2.0.0" and reached(needs=["my-tool"]) != (before,)


def test_an_editable_install_is_reached_by_its_module_or_its_script(tmp_path, reached, monkeypatch):
    site = tmp_path / "env/lib/python3/site-packages"
    origin = {"url": tmp_path.as_uri(), "dir_info": {"editable": True}}
    put(site / "mine-1.dist-info/METADATA", "Name: mine\nVersion: 1.0\n")
    put(site / "mine-1.dist-info/direct_url.json", json.dumps(origin))
    put(site / "mine-1.dist-info/entry_points.txt", "[console_scripts]\nmy-tool = my_lib:main\n")
    (tmp_path / "bin/my-tool").symlink_to(put(tmp_path / "env/bin/my-tool", "#!/bin/sh\n"))
    module = put(tmp_path / "src/my_lib/__init__.py", "one")
    monkeypatch.setattr(sys, "path", [*sys.path, str(site)])
    [before] = reached("python -m my_lib")
    assert (before.name, before.version) == ("mine", "1.0")
    assert reached(needs=["my-tool"]) == (before,)
    put(module, "two")
    assert reached("import my_lib") != (before,)


def test_a_copied_file_that_loses_its_exec_bit_has_changed(tmp_path, reached):
    copies = {"tool": {".": put(tmp_path / "tool", "echo")}}
    before = reached(copies=copies)
    (tmp_path / "tool").chmod(0o644)
    assert reached(copies=copies) != before
