"""The workflow that `clivet init` writes. Its publishing steps really run here."""

import json
import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
import yaml

from clivet.commands.init import workflow
from tests.reports.made import record, result, saved

OWN = Path(__file__).parents[2] / ".github/workflows/nightly.yml"
WRITTEN = Path(".github/workflows/nightly-clivet.yml")


def needs(*programs):
    """`.ci/run` installs them all, and sets the variable so that a missing one fails."""
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(
        bool(missing) and not os.environ.get("CLIVET_TEST_TOOLS"), reason=f"not on PATH: {missing}"
    )


def test_the_projects_own_workflow_is_the_one_that_users_get():
    assert OWN.read_text(encoding="utf-8") == workflow(".", "scenarios probes")


def test_no_pull_request_can_start_it_and_no_job_that_can_push_holds_a_key():
    parsed = yaml.load(OWN.read_bytes(), yaml.BaseLoader)
    assert set(parsed["on"]) == {"schedule", "workflow_dispatch"}
    assert parsed["permissions"] == {"contents": "read"}
    for job in parsed["jobs"].values():
        assert "permissions" not in job or "secrets" not in json.dumps(job)


def test_the_job_for_pull_requests_needs_no_secret(clivet):
    clivet("init")
    text = WRITTEN.with_name("clivet.yml").read_text(encoding="utf-8")
    parsed = yaml.load(text, yaml.BaseLoader)
    assert (set(parsed["on"]), parsed["permissions"]) == ({"pull_request"}, {"contents": "read"})
    assert "secrets" not in text and "@SOURCE@" not in text


@needs("actionlint")
def test_actionlint_accepts_it(clivet):
    clivet("init")
    subprocess.run(["actionlint", *WRITTEN.parent.iterdir(), *OWN.parent.iterdir()], check=True)


def test_init_keeps_what_is_there(clivet):
    assert clivet("init")[0] == 0
    Path("scenarios/first.yaml").write_text("mine", encoding="utf-8")
    assert clivet("init")[1].count("kept") == 3
    assert Path("scenarios/first.yaml").read_text(encoding="utf-8") == "mine"


@pytest.mark.parametrize(
    ("url", "source"),
    [
        ("https://me:secret@git.example/clivet", "git+https://git.example/clivet@abc123"),
        ("file:///home/me/clivet", "${{ vars.CLIVET_SOURCE }}"),
    ],
)
def test_the_workflow_installs_clivet_from_where_it_came(
    clivet, monkeypatch, tmp_path, url, source
):
    origin = {"url": url, "vcs_info": {"vcs": "git", "commit_id": "abc123"}}
    (tmp_path / "direct_url.json").write_text(json.dumps(origin), encoding="utf-8")
    monkeypatch.setattr(metadata, "distribution", lambda _: metadata.PathDistribution(tmp_path))
    clivet("init")
    assert yaml.safe_load(WRITTEN.read_bytes())["env"]["SOURCE"] == source


@needs("bash", "git")
def test_new_and_rewritten_evidence_is_gathered_in_its_own_folders(tmp_path):
    parsed = yaml.safe_load(OWN.read_bytes())
    steps = {step.get("name"): step.get("run") for step in parsed["jobs"]["verify"]["steps"]}
    script = f"""
        git init -q clone; mkdir -p "clone/$EVIDENCE/surveys"; cd "clone/$EVIDENCE"
        touch old.json surveys/old.xz surveys/again.xz; git add .
        echo new | tee new.json surveys/new.xz surveys/again.xz; cd "$RUNNER_TEMP/clone"
        {steps["Gather the new records and surveys"]}
    """
    env = parsed["env"] | {"PATH": os.environ["PATH"], "RUNNER_TEMP": str(tmp_path)}
    subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=tmp_path, env=env, check=True)
    new = tmp_path / "new"
    gathered = {path.relative_to(new).as_posix() for path in new.rglob("*.*")}
    assert gathered == {"new.json", "surveys/new.xz", "surveys/again.xz"}


@needs("bash", "git", "jq")
def test_publishing_pushes_the_page_and_opens_one_pull_request_with_the_diff(tmp_path):
    parsed = yaml.safe_load(OWN.read_bytes())
    steps = {step.get("name"): step.get("run") for step in parsed["jobs"]["publish"]["steps"]}
    clone, tools = tmp_path / "clone", tmp_path / "tools"
    tools.mkdir()
    (tools / "gh").write_text(
        '#!/bin/sh\necho "$1 $2" >> "$RUNNER_TEMP/gh.log"\n', encoding="utf-8"
    )
    (tools / "gh").chmod(0o755)
    env = parsed["env"] | {
        "PATH": os.pathsep.join([str(tools), str(Path(sys.executable).parent), os.environ["PATH"]]),
        "HOME": str(tmp_path),
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
    }

    def bash(script):
        command = ["bash", "-eo", "pipefail", "-c", script]
        return subprocess.run(
            command, cwd=clone, env=env, check=True, stdout=subprocess.PIPE
        ).stdout

    saved(clone / env["EVIDENCE"], record("1.0.0"))
    bash("git init -q; git init -q --bare ../origin; git remote add origin ../origin")
    bash(steps["Note the versions recorded so far"])
    saved(clone / env["EVIDENCE"], record("1.1.0"), record("1.2.0", result(outcome="fails")))
    for _ in range(2):  # The second time there is nothing new.
        bash(steps["Open or update the pull request"])

    assert b"changed after 1.1.0, by 1.2.0" in bash('git -C ../origin show "$BRANCH:$PAGE"')
    assert (tmp_path / "gh.log").read_text(encoding="utf-8") == "pr list\npr create\n"
    body = (tmp_path / "body").read_text(encoding="utf-8")
    assert "codex 1.0.0 → 1.2.0" in body and "| ✓ holds | ✗ fails |" in body
